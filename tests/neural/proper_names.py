"""Names, words for things and broad words, to learn the differences from. Model-labelled."""

PEOPLE = """
    Aaron Abigail Adam Adriana Ahmed Aiko Aisha Alan Albert Alejandro Alex Alice Amara Amelia
    Amir Ana Anders Andrea Andrew Angela Anika Anton Arjun Arthur Astrid Barbara Ben Bernard
    Birgit Bob Boris Brian Bruno Camille Carlos Carmen Caroline Catherine Chen Chris Clara
    Claudia Colin Daniel David Deborah Dmitri Dorothy Eduardo Edward Elena Elias Elif Elizabeth
    Ella Emily Emma Enzo Eric Esther Ethan Eva Felix Finn Frank Freya Gabriel Gary George
    Giovanni Grace Greta Hamza Hannah Hans Harry Hassan Heidi Helen Henry Hugo Ian Ibrahim Imani
    Irene Isabel Ivan Jack Jacob James Jan Jane Jason Javier Jennifer Jessica Jin Jonas Jorge
    Joseph Juan Julia Kai Karen Kate Keiko Kenji Kevin Klaus Lars Laura Layla Lena Leo Liam
    Linda Lisa Lotte Louis Lucy Luis Magnus Manuel Marco Maria Marie Mark Marta Martin Mary
    Mateo Matthew Mehmet Mei Michael Milo Miriam Molly Monica Nadia Nancy Naomi Natalia Nathan
    Nicole Nils Nina Noah Nora Oliver Olivia Omar Otto Pablo Patrick Paul Pedro Peter Pierre
    Rachel Rafael Rahul Ravi Rebecca Richard Robert Rosa Ruth Ryan Sam Sanjay Sarah Sebastian
    Sergei Simon Sofia Sophie Stefan Steve Susan Tariq Thomas Tim Tom Ursula Valentina Victor
    Vikram Walter William Yara Yuki Yusuf Zara Zoe Rex Rocky Toby Coco Sadie Winston
    """.split()
FAMILY_NAMES = """
    Smith Jones Müller Garcia Rossi Dubois Novak Tanaka Kim Patel Andersen Silva Kowalski Ivanov
    O'Brien Cohen Nguyen Schmidt Wilson Okafor
    """.split()
PLACES = """
    Paris Lisbon London Berlin Munich Vienna Prague Rome Milan Florence Madrid Barcelona Porto
    Amsterdam Brussels Zurich Oslo Bergen Stockholm Copenhagen Helsinki Warsaw Budapest Athens
    Istanbul Cairo Nairobi Marrakesh Dubai Mumbai Delhi Bangkok Hanoi Singapore Beijing Seoul
    Tokyo Osaka Sydney Auckland Toronto Vancouver Boston Chicago Seattle Denver Austin Miami
    Lima Santiago Leeds Bristol Glasgow Dublin Hamburg Toulouse Bordeaux Seville Naples Krakow
    Springfield Portland Oxford Heidelberg France Portugal Spain Italy Germany Norway Sweden
    Greece Croatia Poland Ireland Scotland Iceland Egypt Kenya India Thailand Vietnam Japan
    Australia Canada Mexico Brazil Peru Bavaria Tuscany Provence Cornwall California Texas
    Ontario Queensland München Lisboa Wien Roma
    """.split()
THINGS = """
    turkey china rose daisy lily iris violet jasmine poppy ivy holly robin jay wren buffalo
    orange bath reading phoenix amber ruby pearl olive cherry ginger basil sandwich hamburger
    jersey cork bay cliff brook dawn sky river forest willow hazel heather summer winter spring
    autumn film clip march chair table lamp door window roof fence stone sand grass leaf cloud
    snow rain fire smoke glass paper pencil phone computer keyboard screen car plane ship wheel
    engine animal bird insect plant fruit vegetable meat drink meal sport game music art dance
    work school holiday party travel nature landscape architecture street night sunset water sea
    woman man child boy girl kids mother father grandpa person face hand smile hair dress shirt
    lion tiger bear wolf zebra camel eagle swan shark whale dalmatian poodle spaniel accordion
    violin trumpet pagoda cathedral anchor barrel bonsai lotus ibis llama emu lobster stapler
    menorah
    """.split()
BROAD = """
    flowers flower plants plant birds bird mammals wildlife pets creatures livestock reptiles
    reptile vehicle vehicles transport cars car boats traffic building buildings architecture
    houses city street interior furniture tools weapon clothes clothing toys machines equipment
    appliances meal meals dish drinks vegetables dessert cooking groceries nature landscape
    scenery outdoors countryside water sky weather sport sports games music art artwork drawings
    cartoon text signs paperwork humans adults men women children kids family crowd portraits
    faces objects jewellery decorations celebration holiday travel work sculptures vegetation
    bugs gadgets people person man woman child boy girl animal animals dog dogs cat cats food
    fruit insect insects fish tree trees
    """.split()
