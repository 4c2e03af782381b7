"""Korean's symbol table. A symbol's id is its place in it, so the order is fixed for good."""

PAD, EOS = "_", "~"
LEADS = "".join(map(chr, range(0x1100, 0x1113)))  # 19 consonants that begin a syllable
VOWELS = "".join(map(chr, range(0x1161, 0x1176)))  # 21
TAILS = "".join(map(chr, range(0x11A8, 0x11C3)))  # 27 consonants and clusters that end one
PUNCTUATION = " .,!?"

SYMBOLS = tuple(PAD + EOS + LEADS + VOWELS + TAILS + PUNCTUATION)
SYMBOL_IDS = {symbol: index for index, symbol in enumerate(SYMBOLS)}
