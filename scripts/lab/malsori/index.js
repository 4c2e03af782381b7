// What `./run` adds to JupyterLab: an extension small enough to need no build.
(() => {
  // The docs' links name a section as GitHub and the book do: #the-book. JupyterLab knows it only as #The-book.
  function nameSections() {
    const unnamed = ":is(h1, h2, h3, h4, h5, h6)[data-jupyter-id]:not(:has(.section-link))";
    for (const heading of document.querySelectorAll(unnamed)) {
      const anchor = Object.assign(document.createElement("span"), { className: "section-link" });
      const name = heading.dataset.jupyterId.toLowerCase().replace(/[^\p{L}\p{N}_-]/gu, "");
      anchor.dataset.jupyterId = encodeURI(name); // as a link has it, which matters for Hangul
      heading.prepend(anchor);
    }
  }

  // ipywidgets marks widgets after a restart, but not when the kernel crashes, is shut down or is changed.
  const watched = new WeakSet();
  function watchKernel(notebook) {
    if (!notebook?.content?.widgets || !notebook.sessionContext || watched.has(notebook)) return;
    watched.add(notebook);
    function markWidgets() {
      const widgets = notebook.content.widgets.flatMap((cell) => [...cell.node.querySelectorAll(".malsori-live")]);
      for (const widget of widgets) widget.classList.add("jupyter-widgets-disconnected");
    }
    notebook.sessionContext.kernelChanged.connect((_, { oldValue }) => oldValue && markWidgets());
    notebook.sessionContext.statusChanged.connect((_, status) => status === "autorestarting" && markWidgets());
  }

  function activate(app) {
    new MutationObserver(nameSections).observe(document.body, { attributeFilter: ["data-jupyter-id"], subtree: true });
    app.shell.currentChanged.connect((_, { newValue }) => watchKernel(newValue));
  }

  // The form in which JupyterLab asks a prebuilt extension for its plugin.
  const plugin = { id: "malsori:plugin", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).malsori = { init() {}, get: async () => () => plugin };
})();
