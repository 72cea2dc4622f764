"""Words for judging good matches on the public test photos, and the classes that each should find.

The classes were labelled by the data sets' makers. Which word goes with which is model-labelled.
None of these words was used for tuning.
"""

MAMMALS = (
    "Leopards beaver cougar_body cougar_face dalmatian dolphin elephant elephants gerenuk hedgehog "
    "horses kangaroo llama okapi panda platypus rhino wild_cat"
)
SEA = "bass crab crayfish dolphin hawksbill lobster nautilus octopus sea_horse starfish"
DINOSAURS = "brontosaurus stegosaurus dinosaurs"
FLOWERS = "flowers lotus sunflower water_lilly"
CATS = "Leopards cougar_body cougar_face wild_cat"
INSTRUMENTS = "accordion electric_guitar euphonium grand_piano mandolin saxophone"
BOATS = "ferry ketch schooner"

# Each word, the classes that show it, and those that may or may not.
PRESENT = [
    ("crustaceans", "crab crayfish lobster", "trilobite scorpion food"),
    ("wading birds", "flamingo flamingo_head ibis", "emu"),
    ("brass instruments", "euphonium saxophone", ""),
    ("string instruments", "electric_guitar mandolin", "grand_piano"),
    ("office supplies", "stapler scissors", "laptop"),
    ("places of worship", "minaret pagoda", "monuments buddha pyramid"),
    ("public transport", "buses ferry", "airplanes signs"),
    ("marine life", SEA, "trilobite"),
    ("blossoms", FLOWERS, "bonsai"),
    ("prehistoric creatures", f"{DINOSAURS} trilobite", "nautilus"),
    ("comic characters", "garfield snoopy", ""),
    ("seating", "chair windsor_chair", "wheelchair"),
    ("watercraft", BOATS, "beaches"),
    ("felines", CATS, "garfield"),
    ("seaside", "beaches", BOATS),
    ("snowy landscape", "mountains", ""),
    ("arachnids", "scorpion tick", ""),
    ("hoofed animals", "horses gerenuk okapi llama rhino", "elephant elephants"),
    ("pond flowers", "lotus water_lilly", ""),
    ("firearms", "revolver", "cannon"),
    ("banknote", "dollar_bill", ""),
    ("record player", "gramophone", ""),
    ("jug", "ewer", "cup"),
    ("candlestick", "menorah", "chandelier"),
    ("squid or octopus", "octopus", "nautilus"),
    ("spotted dog", "dalmatian", ""),
    ("plane", "airplanes", ""),
    ("berries", "strawberry", "food"),
    ("fossil", "trilobite", f"nautilus {DINOSAURS}"),
    ("wooden cask", "barrel", ""),
    ("spanner", "wrench", ""),
    ("dove", "pigeon", ""),
]
ABSENT = """
    camel, snowboard, vacuum cleaner, waterfall, hamburger, gorilla, ambulance, bookshelf, cactus,
    trampoline, peacock, fridge, golf, jellyfish, igloo, sewing machine, pineapple, necklace,
    roller coaster, bat
    """
NAMES = """
    Gwendolyn, Rasheed, Ottilie, Teddy, Sunita, Callum, Marisol, Uncle Ferdinand, Daisy Whitlock,
    Yusuf
    """

# Each sentence, and the classes that show what it wants.
WITHOUT = [
    ("flowers without roses", "lotus water_lilly sunflower"),
    ("birds without pigeons", "emu ibis rooster flamingo flamingo_head"),
    ("vehicles without cars", f"Motorbikes airplanes buses helicopter {BOATS}"),
    ("insects without ants", "butterfly dragonfly mayfly tick"),
    ("musical instruments without accordions", INSTRUMENTS.replace("accordion", "metronome")),
    ("crustaceans without crabs", "crayfish lobster"),
    ("brass instruments without saxophones", "euphonium"),
    ("string instruments without electric guitars", "mandolin"),
    ("office supplies without staplers", "scissors laptop"),
    ("marine life without octopuses", SEA.replace("octopus", "")),
    ("dinosaurs without stegosaurus", "brontosaurus dinosaurs"),
    ("comic characters without Garfield", "snoopy"),
    ("arachnids without scorpions", "tick"),
    ("hoofed animals without horses", "gerenuk okapi llama rhino"),
    ("wading birds without flamingos", "ibis"),
    ("places of worship without pagodas", "minaret monuments"),
    ("public transport without buses", "ferry airplanes"),
    ("mammals without pandas", MAMMALS.replace("panda", "")),
    ("fruit without strawberries", "food"),
    ("prehistoric creatures without dinosaurs", "trilobite nautilus"),
]


def listed(text):
    return [each.strip() for each in text.split(",")]
