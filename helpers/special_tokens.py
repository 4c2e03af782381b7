"""The ids that mean the same in every vocabulary."""

PAD_ID = 0  # fills a batch's shorter rows
EOS_ID = 1  # ends every text
BOS_ID = 2  # begins a text decoder's input; a voice's symbol table has no use for it
