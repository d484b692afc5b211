MIB = 1024 * 1024

LARGEST_UPLOAD = 200 * MIB
LARGEST_TEXT = 10 * MIB  # a page's HTML, and whatever an agent's tool reads or writes
LARGEST_JSON_WITH_TEXT = 3 * LARGEST_TEXT + MIB  # escaping can treble it
MOST_PIXELS = 80_000_000
LONGEST_NAME = 255
LONGEST_TITLE = 200
