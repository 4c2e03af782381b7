"""The words that have two readings, with both. Where one is a verb's, it comes second."""


def _pairs(entries: str) -> dict[str, tuple[str, str]]:
    """Each entry is a word and its two readings, or for a word in -ate, the sounds before that ending."""
    pairs = {}
    for entry in entries.split(","):
        word, *readings = entry.split()
        pairs[word] = (
            (readings[0], readings[1]) if readings[1:] else (f"{readings[0]}ət", f"{readings[0]}ˌeɪt")
        )
    return pairs


# With a final s, these still have both readings.
NOUN_OR_VERB = _pairs("""
    abstract ˈæbstɹækt ɐbstɹˈækt, abuse ɐbjˈuːs ɐbjˈuːz, addict ˈædɪkt ɐdˈɪkt, advocate ˈædvək,
    affiliate ɐfˈɪlɪ, aggregate ˈæɡɹɪɡ, associate ɐsˈoʊsɪ, attribute ˈætɹɪbjˌuːt ɐtɹˈɪbjuːt, bow bˈoʊ bˈaʊ,
    buffet bəfˈeɪ bˈʌfɪt, combine kˈɑːmbaɪn kəmbˈaɪn, compound kˈɑːmpaʊnd kəmpˈaʊnd,
    conflict kˈɑːnflɪkt kənflˈɪkt, conglomerate kəŋɡlˈɑːmɚɹ, conjugate kˈɑːndʒəɡ,
    conscript kˈɑːnskɹɪpt kənskɹˈɪpt, console kˈɑːnsoʊl kənsˈoʊl, consort kˈɑːnsɔːɹt kənsˈɔːɹt,
    construct kˈɑːnstɹʌkt kənstɹˈʌkt, contest kˈɑːntɛst kəntˈɛst, contract kˈɑːntɹækt kəntɹˈækt,
    contrast kˈɑːntɹæst kəntɹˈæst, convert kˈɑːnvɜːt kənvˈɜːt, convict kˈɑːnvɪkt kənvˈɪkt,
    coordinate koʊˈɔːɹdᵻn, correlate kˈɔɹɪl, decrease dˈiːkɹiːs dᵻkɹˈiːs, defect dˈiːfɛkt dᵻfˈɛkt,
    delegate dˈɛlɪɡ, desert dˈɛzɚt dᵻzˈɜːt, discard dˈɪskɑːɹd dɪskˈɑːɹd, discharge dˈɪstʃɑːɹdʒ dɪstʃˈɑːɹdʒ,
    discount dˈɪskaʊnt dɪskˈaʊnt, document dˈɑːkjuːmənt dˈɑːkjəmˌɛnt, duplicate dˈuːplᵻk,
    escort ˈɛskɔːɹt ɛskˈɔːɹt, estimate ˈɛstᵻm, excuse ɛkskjˈuːs ɛkskjˈuːz, expatriate ɛkspˈeɪtɹɪ,
    exploit ˈɛksplɔɪt ɛksplˈɔɪt, export ˈɛkspoːɹt ɛkspˈoːɹt, extract ˈɛkstɹækt ɛkstɹˈækt,
    fragment fɹˈæɡmənt fɹæɡmˈɛnt, graduate ɡɹˈædʒuː, impact ˈɪmpækt ɪmpˈækt, implant ˈɪmplænt ɪmplˈænt,
    implement ˈɪmplɪmənt ˈɪmplɪmˌɛnt, import ˈɪmpoːɹt ɪmpˈoːɹt, incline ˈɪŋklaɪn ɪŋklˈaɪn,
    increase ˈɪŋkɹiːs ɪŋkɹˈiːs, increment ˈɪŋkɹɪmənt ˈɪŋkɹɪmˌɛnt, initiate ɪnˈɪʃɪ, insert ˈɪnsɜːt ɪnsˈɜːt,
    instrument ˈɪnstɹəmənt ˈɪnstɹəmˌɛnt, insult ˈɪnsʌlt ɪnsˈʌlt, interchange ˈɪntɚtʃˌeɪndʒ ˌɪntɚtʃˈeɪndʒ,
    intrigue ˈɪntɹiːɡ ɪntɹˈiːɡ, invite ˈɪnvaɪt ɪnvˈaɪt, isolate ˈaɪsəl, laminate lˈæmᵻn,
    misuse mɪsjˈuːs mɪsjˈuːz, object ˈɑːbdʒɛkt əbdʒˈɛkt, ornament ˈɔːɹnəmənt ˌɔːɹnəmˈɛnt,
    perfume pˈɜːfjuːm pɚfjˈuːm, permit pˈɜːmɪt pɚmˈɪt, pervert pˈɜːvɜːt pɚvˈɜːt, pigment pˈɪɡmənt pɪɡmˈɛnt,
    postulate pˈɔstʃʊl, precipitate pɹɪsˈɪpᵻt, predicate pɹˈɛdᵻk, present pɹˈɛzənt pɹɪzˈɛnt,
    project pɹˈɑːdʒɛkt pɹədʒˈɛkt, protest pɹˈoʊtɛst pɹətˈɛst, rebel ɹˈɛbəl ɹᵻbˈɛl, record ɹˈɛkɚd ɹᵻkˈɔːɹd,
    recount ɹˈiːkaʊnt ɹᵻkˈaʊnt, refund ɹˈiːfʌnd ɹᵻfˈʌnd, reject ɹˈiːdʒɛkt ɹᵻdʒˈɛkt,
    rerelease ɹˈiːɹᵻlˌiːs ɹˌiːɹᵻlˈiːs, resume ɹˈɛzəmˌeɪ ɹᵻzˈuːm, sow sˈaʊ sˈoʊ, subject sˈʌbdʒɛkt səbdʒˈɛkt,
    subordinate sʌbˈoːɹdᵻn, supplement sˈʌplɪmənt sˈʌplɪmˌɛnt, suspect sˈʌspɛkt səspˈɛkt, syndicate sˈɪndᵻk,
    tear tˈɪɹ tˈɛɹ, transform tɹˈænsfɔːɹm tɹænsfˈɔːɹm, transplant tɹˈænsplænt tɹænsplˈænt,
    transport tɹˈænspoːɹt tɹænspˈoːɹt, upset ˈʌpsɛt ʌpsˈɛt, annex ˈænɛks ɐnˈɛks, commune kˈɑːmjuːn kəmjˈuːn,
    digest dˈaɪdʒɛst daɪdʒˈɛst, intercept ˈɪntɚsˌɛpt ˌɪntɚsˈɛpt, overflow ˈoʊvɚflˌoʊ ˌoʊvɚflˈoʊ,
    overhaul ˈoʊvɚhˌɔːl ˌoʊvɚhˈɔːl, overlap ˈoʊvɚlˌæp ˌoʊvɚlˈæp, override ˈoʊvɚɹˌaɪd ˌoʊvɚɹˈaɪd,
    recall ɹˈiːkɔːl ɹᵻkˈɔːl, recoil ɹˈiːkɔɪl ɹᵻkˈɔɪl, refill ɹˈiːfɪl ɹᵻfˈɪl, remake ɹˈiːmeɪk ɹᵻmˈeɪk,
    replay ɹˈiːpleɪ ɹiːplˈeɪ, reprint ɹˈiːpɹɪnt ɹᵻpɹˈɪnt, reset ɹˈiːsɛt ɹᵻsˈɛt, retake ɹˈiːteɪk ɹᵻtˈeɪk,
    reuse ɹiːjˈuːs ɹiːjˈuːz, rewrite ɹˈiːɹaɪt ɹᵻɹˈaɪt, segment sˈɛɡmənt sɛɡmˈɛnt, survey sˈɜːveɪ sɚvˈeɪ,
    torment tˈoːɹmɛnt toːɹmˈɛnt, transfer tɹˈænsfɜː tɹænsfˈɜː, update ˈʌpdeɪt ʌpdˈeɪt,
    upgrade ˈʌpɡɹeɪd ʌpɡɹˈeɪd, uplift ˈʌplɪft ʌplˈɪft
""")
# With a final s, these sound as the verb does.
ADJECTIVE_OR_VERB = _pairs("""
    affect ˈæfɛkt ɐfˈɛkt, alternate ˈɔːltɚn, animate ˈænɪm, appropriate ɐpɹˈoʊpɹɪ, approximate ɐpɹˈɑːksɪm,
    articulate ɑːɹtˈɪkjʊl, close klˈoʊs klˈoʊz, compress kˈɑːmpɹɛs kəmpɹˈɛs, conduct kˈɑːndʌkt kəndˈʌkt,
    consummate kˈɑːnsəm, converse kˈɑːnvɜːs kənvˈɜːs, degenerate dᵻdʒˈɛnɚɹ, deliberate dᵻlˈɪbɚɹ,
    deviate dˈiːvɪ, diffuse dᵻfjˈuːs dᵻfjˈuːz, elaborate ᵻlˈæbɚɹ, expose ˌɛkspoʊzˈeɪ ɛkspˈoʊz,
    frequent fɹˈiːkwənt fɹiːkwˈɛnt, house hˈaʊs hˈaʊz, incense ˈɪnsɛns ɪnsˈɛns, intimate ˈɪntᵻm,
    invert ˈɪnvɜːt ɪnvˈɜːt, lead lˈɛd lˈiːd, moderate mˈɑːdɚɹ, mouth mˈaʊθ mˈaʊð, nestle nˈɛsli nˈɛsəl,
    overthrow ˈoʊvɚθɹˌoʊ ˌoʊvɚθɹˈoʊ, perfect pˈɜːfɛkt pɚfˈɛkt, polish pˈoʊlɪʃ pˈɑːlɪʃ,
    produce pɹˈoʊduːs pɹədˈuːs, progress pɹˈɑːɡɹɛs pɹəɡɹˈɛs, refuse ɹˈɛfjuːs ɹᵻfjˈuːz,
    retard ɹˈiːtɑːɹd ɹᵻtˈɑːɹd, separate sˈɛpɹət sˈɛpɚɹˌeɪt
""")
# A noun or an adjective and a verb again, but only in this very form.
FORMS = _pairs("""
    abuses ɐbjˈuːsᵻz ɐbjˈuːzᵻz, analyses ɐnˈæləsˌiːz ˈænɐlˌaɪzᵻz, blessed blˈɛsᵻd blˈɛst,
    compact kˈɑːmpækt kəmpˈækt, confines kˈɑːnfaɪnz kənfˈaɪnz, diagnoses dˌaɪəɡnˈoʊsiːz dˌaɪəɡnˈoʊsᵻz,
    dove dˈʌv dˈoʊv, entrance ˈɛntɹəns ɛntɹˈæns, learned lˈɜːnᵻd lˈɜːnd, live lˈaɪv lˈɪv,
    lives lˈaɪvz lˈɪvz, moped mˈoʊpɛd mˈoʊpt, use jˈuːs jˈuːz, uses jˈuːsᵻz jˈuːzᵻz, wind wˈɪnd wˈaɪnd,
    winds wˈɪndz wˈaɪndz, wound wˈuːnd wˈaʊnd, proceeds pɹˈoʊsiːdz pɹəsˈiːdz
""")
# Two meanings, or two tenses. What other words have taught about verbs is of no help here.
SENSES = _pairs("""
    aged ˈeɪdʒd ˈeɪdʒᵻd, august ˈɔːɡəst ɔːɡˈʌst, axes ˈæksᵻz ˈæksiːz, bass bˈeɪs bˈæs,
    bologna bəlˈoʊni bəlˈoʊnjə, celtic kˈɛltɪk sˈɛltɪk, content kˈɑːntɛnt kəntˈɛnt,
    invalid ɪnvˈælɪd ˈɪnvəlɪd, jesus dʒˈiːzəs heɪsˈuːs, job dʒˈɑːb dʒˈoʊb, mate mˈeɪt mˈɑːteɪ,
    minute mˈɪnɪt maɪnˈuːt, mobile mˈoʊbəl moʊbˈiːl, pasty pˈæsti pˈeɪsti, ravel ɹˈævəl ɹəvˈɛl,
    read ɹˈiːd ɹˈɛd, reading ɹˈiːdɪŋ ɹˈɛdɪŋ, rodeo ɹˈoʊdɪˌoʊ ɹoʊdˈeɪoʊ, row ɹˈoʊ ɹˈaʊ, sake sˈeɪk sˈɑːkeɪ,
    used jˈuːzd jˈuːst
""")
READINGS = NOUN_OR_VERB | ADJECTIVE_OR_VERB | FORMS | SENSES
