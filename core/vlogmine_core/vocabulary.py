"""The label names of the VLOG and multi-verb releases. Heads rely on their order."""

# fmt: off
OBJECTS = (
    "bag", "bed", "bedding", "book-or-papers", "bottle-tube", "bowl", "box", "brush", "cabinet",
    "cell-phone", "clothing", "cup", "door", "dresser-drawers", "food", "fork", "knife", "laptop",
    "microwave", "oven", "pen-or-pencil", "pillow", "plate", "refrigerator", "sink", "spoon",
    "stuffed-animal-or-doll", "table", "toothbrush", "towel",
)
HAND_STATES = (
    "multiple_people", "no_person", "hands_hidden", "one_hand_free", "one_hand_touching",
    "two_hands_free", "two_hands_one_touching", "two_hands_touching",
)
SCENES = (
    "bedroom", "kitchen", "bathroom", "living-room", "dining-room", "none-of-the-above",
)
VERBS = (
    "divide", "point", "wash_up", "move", "set_up", "replace", "wash", "hold_on", "shake", "touch",
    "open", "find", "cut", "pull_out", "transfer", "swipe", "start", "spread", "fumble", "crack",
    "input", "kick", "grip", "plug", "distribute", "return", "insert", "put_down", "spoon", "lift",
    "press", "hold", "pull", "rotate", "flip", "remove", "untangle", "slide", "adjust", "grasp",
    "grab", "activate", "tap", "scan", "twist", "carry", "unlock", "switch_on", "pull_up", "close",
    "check", "examine", "fill", "screw", "hold_down", "turn_on", "scoop", "squeeze", "relax", "tip",
    "turn_off", "mix", "take", "swirl", "plug_in", "weaken", "stir", "step_on", "pick_up", "peel",
    "compress", "reach", "release", "spray", "press_down", "put", "pedal", "pour", "dry", "drain",
    "fill_up", "drive", "turn", "switch", "let_go", "place", "clean", "push", "position", "rinse",
)
# fmt: on
VIEWS = ("first_person", "third_person")
DISTANCES = ("intimate", "personal", "social", "public")
BODY_PARTS = ("head", "torso", "hands", "feet")

# For each state of one person: how many hands show, and how many of them touch something.
HAND_COUNTS = {
    "no_person": (0, 0),
    "hands_hidden": (0, 0),
    "one_hand_free": (1, 0),
    "one_hand_touching": (1, 1),
    "two_hands_free": (2, 0),
    "two_hands_one_touching": (2, 1),
    "two_hands_touching": (2, 2),
}
HAND_SLOTS = 8  # the most hands in a frame, likeliest first
BOX_FIELDS = ("left", "top", "right", "bottom", "score", "contact")
HAND_BOXES = tuple(f"{slot + 1}.{field}" for slot in range(HAND_SLOTS) for field in BOX_FIELDS)

# Frames ahead, at 30 a second.
STATE_OFFSETS = (6, 12, 30, 60)
MAP_OFFSETS = (2, 4, 8, 12, 16, 24, 32)
MAP_SIDE = 14
FUTURE_STATES = tuple(f"{frames}.{state}" for frames in STATE_OFFSETS for state in HAND_STATES)
FUTURE_HANDS = tuple(f"{frames}.{cell}" for frames in MAP_OFFSETS for cell in range(MAP_SIDE**2))
