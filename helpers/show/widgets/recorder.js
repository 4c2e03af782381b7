// The recorder's browser side: the microphone, the buttons and the keys. recorder.py stores the takes.

const MAX_SECONDS = 30;
const MAX_SAMPLES = 4_000_000; // Jupyter drops the connection at a message of 10 MB
const MAX_FILE_BYTES = 50_000_000;
const WARM_UP_MS = 300; // many microphones begin with a pop, or with nothing
const IDLE_MS = 60_000;
const PATIENCE_MS = 5000;
const METER_FLOOR_DB = -60;

// Raw samples, since MediaRecorder would compress them.
const TAP = `registerProcessor("tap", class extends AudioWorkletProcessor {
  process([[samples]]) {
    if (samples) this.port.postMessage(samples.slice());
    return true;
  }
});`;

// The takes that no kernel has stored yet. They belong to the page, and so outlive a restart and a rerun.
const held = (window.malsoriHeldTakes ??= new Set());
window.addEventListener("beforeunload", (event) => held.size && event.preventDefault());

const NO_ANSWER =
  "The kernel does not answer. If a cell is running, wait. After a restart, keep this page open, " +
  "and run the notebook's cells from the first down to this one.";
const ELSEWHERE = "You can also record elsewhere and use Import.";
const MICROPHONE_ERRORS = {
  NotAllowedError:
    "The microphone was refused. Allow it for this page (the icon beside the address bar) and for the " +
    "browser in your system's privacy settings, then press Record again.",
  NotFoundError: "No microphone was found. Plug one in, then press Record again.",
  NotReadableError: "The microphone cannot be opened. Close other programs that use it, then try again.",
  NoMediaDevices: "This page cannot have a microphone. Open JupyterLab in a browser, on localhost or by HTTPS.",
};

// The buttons come first: prompts differ in height, and would move whatever is under them.
const PAGE = `
  <div class="buttons">
    <button name="record"><span></span> <kbd>Space</kbd></button>
    <button name="listen">Listen <kbd>L</kbd></button>
    <button name="back">Back <kbd>←</kbd></button>
    <button name="next">Next <kbd>→</kbd></button>
    <input type="number" min="1" placeholder="Go to" aria-label="Go to prompt number">
    <button name="discard">Discard</button>
    <button name="undo">Undo</button>
    <button name="import" title="Use a sound file as the take of this sentence">Import…</button>
    <button name="retry">Save again</button>
  </div>
  <div class="meter" role="meter" aria-label="Input level" aria-valuemin="-60" aria-valuemax="0"><div></div></div>
  <div class="place small"></div>
  <div class="text" lang="ko"></div>
  <div><span class="romanized"></span> <span class="said small" lang="ko"></span></div>
  <div class="english"></div>
  <div class="status" role="status"></div>
  <div class="problems" role="alert"></div>
  <div class="earlier small"></div>
  <div><progress aria-label="Minutes recorded"></progress> <span class="totals"></span></div>
  <div class="small"><span class="consent"></span> Takes go to <span class="folder"></span>.
    <span class="unfocused">Click here to use the keys.</span></div>
  <input type="file" accept="audio/*" hidden><audio hidden></audio>`;
const KEYS = { Space: "record", KeyR: "record", KeyL: "listen", ArrowLeft: "back", ArrowRight: "next" };

async function openMicrophone(onSamples, onEnded) {
  if (!navigator.mediaDevices) throw new DOMException("", "NoMediaDevices");
  // Browsers tune a microphone for calls unless told not to, and a voice would learn the artefacts.
  const stream = await navigator.mediaDevices.getUserMedia({
    audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 },
  });
  const context = new AudioContext({ latencyHint: "playback" }); // larger buffers: fewer gaps under load
  const url = URL.createObjectURL(new Blob([TAP], { type: "text/javascript" }));
  const close = () => {
    stream.getTracks().forEach((track) => track.stop());
    context.close();
  };
  try {
    await context.audioWorklet.addModule(url);
    const tap = new AudioWorkletNode(context, "tap", { channelCount: 1, channelCountMode: "explicit" });
    tap.port.onmessage = (event) => onSamples(event.data);
    context.createMediaStreamSource(stream).connect(tap).connect(context.destination); // tap emits silence
    stream.getTracks()[0].onended = onEnded;
    await context.resume();
    await new Promise((resolve) => setTimeout(resolve, WARM_UP_MS));
  } catch (error) {
    close();
    throw error;
  } finally {
    URL.revokeObjectURL(url);
  }
  return { rate: context.sampleRate, close };
}

// The browser decodes what Python cannot, such as a phone's .m4a.
async function decodeFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES / 1e6} MB`);
  const sound = await new OfflineAudioContext(1, 1, 48000)
    .decodeAudioData(await file.arrayBuffer())
    .catch(() => Promise.reject(new Error("this browser cannot read it as sound")));
  if (sound.duration > MAX_SECONDS) throw new Error(`it is longer than ${MAX_SECONDS} seconds`);
  const channels = Array.from({ length: sound.numberOfChannels }, (_, at) => sound.getChannelData(at));
  const energy = (samples) => samples.reduce((sum, sample) => sum + sample * sample, 0);
  return { chunks: [channels.sort((a, b) => energy(b) - energy(a))[0]], rate: sound.sampleRate };
}

function toPcm16(chunks) {
  const pcm = new Int16Array(chunks.reduce((count, chunk) => count + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    for (const sample of chunk) pcm[at++] = Math.max(-32768, Math.min(32767, Math.round(sample * 32768)));
  }
  return pcm;
}

function render({ model, el }) {
  const root = Object.assign(document.createElement("div"), { className: "malsori-recorder", tabIndex: 0 });
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", "Recorder");
  root.innerHTML = PAGE;
  el.append(root);
  const find = (selector) => root.querySelector(selector);
  const button = (name) => find(`button[name=${name}]`);
  const [player, picker, jump, meter] = ["audio", "[type=file]", "[type=number]", ".meter"].map(find);
  const unsaved = () => [...held].filter((each) => each.path === model.get("page").path);

  let state = "idle"; // or opening, recording, waiting
  let microphone, take, pending, idleTimer, removed;
  let problem = "";
  let peak = 0;
  let queued = []; // what was pressed while the kernel was at work
  const isQueuing = () => state === "waiting" && !pending?.late;

  function paint() {
    const page = model.get("page");
    find(".text").lang = page.language;
    for (const name of ["place", "text", "said", "romanized", "english", "totals", "folder", "consent"]) {
      find(`.${name}`).textContent = page[name];
    }
    root.dataset.state = state;
    find("progress").value = page.done;
    const waiting = state === "idle" || pending?.late ? unsaved().length : 0;
    const saved = problem.startsWith("Not saved") || waiting ? "This sentence keeps its take of" : "Saved:";
    find(".status").textContent = {
      idle: page.seconds ? `${saved} ${page.seconds.toFixed(1)} s.` : "Not recorded yet.",
      opening: "Opening the microphone. Allow it if the browser asks.",
      recording: "Recording. Read the sentence, then stop.",
      waiting: pending?.late ? NO_ANSWER : "…",
    }[state];
    const problems = state === "idle" ? [problem, ...page.warnings].filter(Boolean) : [];
    if (waiting) problems.push(`This page holds ${waiting} ${waiting > 1 ? "takes" : "take"} to be saved.`);
    find(".earlier").textContent = page.earlier && `Undo brings back the take that is kept as ${page.earlier}.`;
    find(".problems").replaceChildren(
      ...problems.map((textContent) => Object.assign(document.createElement("div"), { textContent })),
    );
    find("[name=record] span").textContent = state === "recording" ? "Stop" : page.seconds ? "Redo" : "Record";
    const possible = {
      listen: page.seconds,
      discard: page.seconds,
      undo: page.earlier,
      back: page.index > 0,
      next: page.index < page.count - 1,
    };
    for (const each of root.querySelectorAll("button")) {
      const stops = state === "recording" && each.name === "record";
      each.disabled = !stops && !((state === "idle" || isQueuing()) && (possible[each.name] ?? true));
    }
    button("retry").hidden = !waiting;
    Object.assign(jump, { max: page.count, disabled: state !== "idle" });
  }

  function enter(next, message = "") {
    [state, problem] = [next, message];
    clearTimeout(idleTimer);
    if (state !== "recording") idleTimer = setTimeout(release, IDLE_MS);
    if (state === "idle" && !root.contains(document.activeElement)) release();
    // Going on would hide a message, or act on a take that has only just begun.
    if (message || state === "opening") queued = [];
    if (state === "idle") setTimeout(actOnQueued); // after the rest of what is under way, which may ask again
    paint();
  }

  function ask(action, details = {}, buffers = []) {
    const id = Math.random().toString(36).slice(2);
    const { index, text, english } = model.get("page");
    const answered = new Promise((resolve) => (pending = { id, resolve }));
    enter("waiting");
    setTimeout(() => pending?.id === id && ((pending.late = true), (queued = []), paint()), PATIENCE_MS);
    model.send({ id, action, index, text, english, ...details }, undefined, buffers);
    return answered;
  }

  function onReply(reply, buffers) {
    if (reply.id !== pending?.id) return; // it answers another view of this widget
    pending.resolve({ ...reply, buffers, late: pending.late });
    pending = undefined;
    enter("idle", reply.error ? `That did not work: ${reply.error}.` : "");
  }

  function onSamples(samples) {
    for (const sample of samples) peak = Math.max(peak, Math.abs(sample));
    if (state !== "recording") return;
    take.chunks.push(samples);
    take.length += samples.length;
    if (take.length >= Math.min(MAX_SECONDS * take.rate, MAX_SAMPLES)) {
      save(take, `Stopped at the limit of ${Math.round(take.length / take.rate)} seconds. Listen to its end.`);
    }
  }

  function onUnplugged() {
    release();
    if (state === "recording") save(take, "The microphone went away during this take. Listen to its end.");
  }

  function release() {
    microphone?.close();
    microphone = undefined;
  }

  async function start() {
    if ((await ask("turn")).late) return; // no take without a kernel, and none by surprise when it is back
    enter("opening");
    try {
      microphone ??= await openMicrophone(onSamples, onUnplugged);
    } catch (error) {
      return enter("idle", `${MICROPHONE_ERRORS[error.name] ?? `The microphone failed (${error}).`} ${ELSEWHERE}`);
    }
    if (removed) return release();
    take = { chunks: [], length: 0, rate: microphone.rate, page: model.get("page") };
    enter("recording");
  }

  function hold({ chunks, rate, page: { path, text, english } }) {
    held.add({ path, text, english, rate, pcm: toPcm16(chunks) });
  }

  // Oldest first, so that a sentence ends up with its latest take.
  async function save(sound, message = "") {
    if (sound) hold(sound);
    for (const each of unsaved()) {
      const { text, english, rate, pcm } = each;
      const { error, refused } = await ask("save", { text, english, rate }, [pcm.buffer]);
      if (error) message = `Not saved: ${error}.`;
      if (error && !refused) break;
      held.delete(each);
    }
    enter("idle", message);
  }

  async function listen() {
    const { error, buffers } = await ask("listen");
    if (error) return;
    URL.revokeObjectURL(player.src);
    player.src = URL.createObjectURL(new Blob(buffers, { type: "audio/wav" }));
    player.play().catch((error) => error.name === "AbortError" || enter(state, `Cannot play: ${error.message}`));
  }

  const turn = (step) => ask("turn", { index: model.get("page").index + step });
  const actions = {
    record: () => (state === "recording" ? save(take) : start()),
    listen,
    back: () => turn(-1),
    next: () => turn(1),
    discard: () => ask("discard"),
    undo: () => ask("undo"),
    import: () => picker.click(),
    retry: () => save(),
  };

  function act(name) {
    if (button(name).disabled && !isQueuing()) return;
    root.focus({ preventScroll: true }); // a button that becomes disabled would drop the focus
    if (isQueuing()) return queued.push(name);
    player.pause();
    actions[name]();
  }

  function actOnQueued() {
    while (state === "idle" && queued.length && !removed) act(queued.shift());
  }

  // On the window and while capturing, which comes before JupyterLab, where R, X or DD would change the cell.
  function onKey(event) {
    const isOurs = state === "recording" || root.contains(event.composedPath()[0]);
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") {
      event.stopPropagation();
      if (state === "recording") return enter("idle");
      event.target.blur();
      return root.closest(".jp-Cell")?.focus({ preventScroll: true }); // the keys are the notebook's again
    }
    if (event.target === jump) return event.stopPropagation();
    // The letter where the layout has one; else the key's place, as under a Korean input method.
    const name = KEYS[/^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code];
    const pressesButton = event.target.matches(".malsori-recorder button") && [" ", "Enter"].includes(event.key);
    if (pressesButton && event.shiftKey) return;
    if (pressesButton || /^(.|Arrow.+)$/.test(event.key) || name) event.stopPropagation();
    if (!name || pressesButton) return;
    event.preventDefault();
    if (!event.repeat) act(name);
  }

  picker.onchange = async () => {
    const [file, page] = [picker.files[0], model.get("page")];
    picker.value = "";
    if (!file) return;
    enter("waiting");
    try {
      await save({ ...(await decodeFile(file)), page });
    } catch (error) {
      enter("idle", `${file.name} was not imported: ${error.message}.`);
    }
  };
  jump.onchange = () => {
    const index = Math.round(jump.valueAsNumber) - 1;
    jump.value = "";
    root.focus({ preventScroll: true });
    if (!Number.isNaN(index)) ask("turn", { index });
  };
  for (const name in actions) button(name).onclick = () => act(name);
  button("record").onclick = (event) => event.detail > 1 || act("record"); // a double click on Stop is no Redo
  root.onclick = () => root.contains(document.activeElement) || root.focus({ preventScroll: true });
  root.addEventListener("focusout", (event) => state === "idle" && !root.contains(event.relatedTarget) && release());
  window.addEventListener("keydown", onKey, true);
  model.on("change:page", paint);
  model.on("msg:custom", onReply);

  const meterTimer = setInterval(() => {
    const db = Math.round(Math.max(METER_FLOOR_DB, 20 * Math.log10(peak)));
    peak = microphone ? peak * 0.7 : 0;
    if (meter.getAttribute("aria-valuenow") === `${db}`) return;
    meter.setAttribute("aria-valuenow", db);
    meter.classList.toggle("hot", db >= -1);
    meter.firstChild.style.width = `${Math.min(100, 100 * (1 - db / METER_FLOOR_DB))}%`;
  }, 60);
  save(); // whatever an earlier recorder left

  return () => {
    removed = true;
    if (state === "recording") hold(take);
    state = "idle";
    release();
    player.pause();
    clearInterval(meterTimer);
    clearTimeout(idleTimer);
    window.removeEventListener("keydown", onKey, true);
    model.off("change:page", paint);
    model.off("msg:custom", onReply);
  };
}

export default { render };
