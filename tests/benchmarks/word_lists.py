"""Words for judging good matches on the public test photos, and the classes that each should find.

The classes were labelled by the data sets' makers. Which word goes with which is model-labelled.
Every second line of each list, from the first on, was used for tuning; the rest are held out.
"""

MAMMALS = (
    "Leopards beaver cougar_body cougar_face dalmatian dolphin elephant elephants gerenuk hedgehog "
    "horses kangaroo llama okapi panda platypus rhino wild_cat"
)
BIRDS = "emu flamingo flamingo_head ibis pigeon rooster"
INSECTS = "ant butterfly dragonfly mayfly"
SEA = "bass crab crayfish dolphin hawksbill lobster nautilus octopus sea_horse starfish"
DINOSAURS = "brontosaurus stegosaurus dinosaurs"
REPTILES = "crocodile crocodile_head hawksbill"
PEOPLE = "Faces Faces_easy people africa"
FLOWERS = "flowers lotus sunflower water_lilly"
CATS = "Leopards cougar_body cougar_face wild_cat"
INSTRUMENTS = "accordion electric_guitar euphonium grand_piano mandolin saxophone"
BOATS = "ferry ketch schooner"
STREETS = "beaches buses monuments signs"

# Each word, the classes that show it, and those that may or may not.
PRESENT = [
    ("flowers", FLOWERS, ""),
    ("food", "food pizza", "strawberry lobster crab crayfish"),
    ("birds", BIRDS, ""),
    ("musical instruments", INSTRUMENTS, "metronome gramophone"),
    ("boat", BOATS, "beaches anchor"),
    ("insect", INSECTS, "tick scorpion"),
    ("vehicle", "Motorbikes airplanes buses car_side helicopter", f"{BOATS} wheelchair monuments"),
    (
        "animals",
        f"{MAMMALS} {BIRDS} {REPTILES}",
        f"{INSECTS} {SEA} {DINOSAURS} tick scorpion trilobite garfield snoopy",
    ),
    ("furniture", "chair windsor_chair", "lamp chandelier grand_piano ceiling_fan wheelchair"),
    ("dinosaur", DINOSAURS, ""),
    (
        "cartoon",
        "garfield snoopy",
        f"{DINOSAURS} {SEA} {MAMMALS} {INSECTS} {BIRDS} brain anchor yin_yang",
    ),
    ("aircraft", "airplanes helicopter", ""),
    ("big cats", CATS, ""),
    ("dog", "dalmatian", "snoopy"),
    ("building", "monuments minaret pagoda", f"pyramid {STREETS} car_side"),
    ("people", PEOPLE, f"{STREETS} wheelchair"),
    ("mountains", "mountains", "beaches joshua_tree"),
    ("beach", "beaches", "starfish crab"),
    ("tools", "wrench scissors", "stapler anchor"),
    ("tree", "bonsai joshua_tree", "horses elephants mountains"),
    ("weapon", "revolver cannon", "scissors"),
    ("documents", "receipts", "screenshots dollar_bill"),
    ("horse", "horses", "sea_horse"),
    ("bus", "buses", ""),
    ("elephant", "elephant elephants", ""),
    ("motorcycle", "Motorbikes", ""),
    ("receipt", "receipts", ""),
    ("money", "dollar_bill", ""),
    ("reptile", REPTILES, DINOSAURS),
    ("fruit", "strawberry", "food"),
    ("sailing ship", "ketch schooner", "ferry"),
    ("lighting", "lamp chandelier", "ceiling_fan menorah"),
    ("phone", "cellphone", ""),
    ("fish", "bass", "dolphin sea_horse food starfish"),
    ("guitar", "electric_guitar", "mandolin"),
    ("piano", "grand_piano", "accordion"),
    ("turtle", "hawksbill", ""),
    ("chicken", "rooster", "food"),
    ("football", "soccer_ball", ""),
    ("wristwatch", "watch", ""),
    ("panda", "panda", ""),
    ("kangaroo", "kangaroo", ""),
    ("pizza", "pizza", "food"),
    ("sunflower", "sunflower", "flowers"),
    ("umbrella", "umbrella", "beaches"),
    ("butterfly", "butterfly", ""),
    ("laptop", "laptop", ""),
    ("helicopter", "helicopter", ""),
    ("flamingo", "flamingo flamingo_head", "ibis"),
    ("crocodile", "crocodile crocodile_head", ""),
    ("scissors", "scissors", ""),
    ("headphones", "headphone", ""),
    ("dolphin", "dolphin", ""),
    ("hedgehog", "hedgehog", ""),
    ("pyramid", "pyramid", "monuments"),
    ("statue of Buddha", "buddha", "monuments"),
    ("camera", "camera", ""),
    ("cup", "cup", "ewer food"),
    ("starfish", "starfish", ""),
    ("rhino", "rhino", ""),
    ("car", "car_side", STREETS),
    ("road sign", "stop_sign", "signs"),
    ("saxophone", "saxophone", ""),
    ("roller skates", "inline_skate", ""),
    ("wheelchair", "wheelchair", ""),
    ("binoculars", "binocular", ""),
]
ABSENT = """
    snowman, fireworks, birthday cake, tractor, penguin, washing machine, giraffe, hot air
    balloon, train, toothbrush, wedding, christmas tree, sheep, bicycle, rainbow, skateboard,
    owl, tent, frog, microwave, lighthouse, chess, squirrel, teddy bear, baby, submarine,
    rabbit, pumpkin, windmill, snake, shoes, coffee machine, monkey, bathroom, ice cream,
    basketball, pig, volcano, mushroom, keys, fire engine, drums, bee, playground, sushi,
    rocket, hammer, spider web, cow, aquarium, bed, swing, candy floss, parrot, northern lights,
    ladder, hamster, sofa, graffiti, kite
    """
NAMES = """
    Margaret, Tobias, Priya, Lucas, Ingrid, Mohammed, Chloe, Hiroshi, Bella, Max, Siobhan,
    Diego, Olga, Charlie, Fatima, Sven, Luna, Kwame, Beatrice, Oscar, Anna Lindqvist, John
    Parker, Mia, Theo, grandpa Joe, Aunt Edith, Wei, Noor, Buddy, Francesca
    """

# Each sentence, the classes that show what it wants, and those that show what it does not.
WITHOUT = [
    ("flowers without sunflowers", "flowers lotus water_lilly"),
    ("birds without flamingos", "emu ibis pigeon rooster"),
    ("vehicles without buses", f"Motorbikes airplanes car_side helicopter {BOATS}"),
    ("aircraft without helicopters", "airplanes"),
    ("boats without sails", "ferry"),
    ("food without pizza", "food strawberry"),
    ("insects without butterflies", "ant dragonfly mayfly tick"),
    (
        "musical instruments without guitars",
        "accordion euphonium grand_piano saxophone mandolin metronome",
    ),
    ("big cats without leopards", "cougar_body cougar_face wild_cat"),
    (
        "animals without elephants",
        f"{MAMMALS} {BIRDS} {REPTILES} {SEA} {DINOSAURS}".replace("elephant elephants", ""),
    ),
    ("weapons without revolvers", "cannon"),
    ("tools without scissors", "wrench stapler"),
    ("trees without bonsai", "joshua_tree mountains"),
    ("reptiles without crocodiles", f"hawksbill {DINOSAURS}"),
    ("cartoons without cats", f"snoopy {DINOSAURS} brain octopus sea_horse lobster crab"),
    ("lighting without chandeliers", "lamp ceiling_fan menorah"),
    ("documents without receipts", "screenshots dollar_bill"),
    ("landscapes without mountains", "beaches joshua_tree pyramid monuments horses elephants"),
    ("sea creatures without dolphins", SEA.replace("dolphin", "") + " trilobite"),
    ("buildings without pagodas", "monuments minaret pyramid"),
    ("electronics without phones", "laptop camera headphone"),
    ("animals without birds", f"{MAMMALS} {REPTILES} {SEA} {DINOSAURS}"),
    ("flowers without water", "flowers sunflower"),
    ("birds without chickens", "emu ibis pigeon flamingo flamingo_head"),
    ("vehicles without motorcycles", f"buses airplanes car_side helicopter {BOATS}"),
    ("aircraft without airplanes", "helicopter"),
    ("boats without ferries", "ketch schooner"),
    ("insects without dragonflies", "ant butterfly mayfly tick"),
    (
        "musical instruments without pianos",
        "accordion euphonium electric_guitar saxophone mandolin metronome",
    ),
    ("weapons without cannons", "revolver"),
    ("tools without wrenches", "scissors stapler"),
    ("reptiles without turtles", f"crocodile crocodile_head {DINOSAURS}"),
    ("sea creatures without starfish", SEA.replace("starfish", "") + " trilobite"),
    ("electronics without laptops", "cellphone camera headphone"),
    (
        "animals without horses",
        f"{MAMMALS} {BIRDS} {REPTILES} {SEA} {DINOSAURS}".replace("horses", ""),
    ),
    ("landscapes without beaches", "mountains joshua_tree pyramid monuments horses elephants"),
    ("cartoons without dogs", f"garfield {DINOSAURS} brain octopus sea_horse lobster crab"),
    ("lighting without table lamps", "chandelier ceiling_fan menorah"),
    ("buildings without minarets", "monuments pagoda pyramid"),
    ("big cats without cougars", "Leopards wild_cat"),
]


def listed(text):
    return [each.strip() for each in text.split(",")]
