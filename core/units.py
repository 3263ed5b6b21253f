"""The ways in which English writes units of measure."""

_SPELLINGS = {
    "in": "\" '' in inch inches",
    "ft": "' ft foot feet",
    "yd": "yd yds yard yards",
    "mm": "mm millimeter millimeters millimetre millimetres",
    "cm": "cm cms centimeter centimeters centimetre centimetres",
    "m": "m meter meters metre metres",
    "lb": "lb lbs pound pounds",
    "oz": "oz ounce ounces",
    "g": "g gr gram grams",
    "kg": "kg kgs kilo kilos kilogram kilograms",
    "gal": "gal gals gallon gallons",
    "qt": "qt quart quarts",
    "l": "l lt liter liters litre litres",
    "ml": "ml milliliter milliliters",
    "v": "v volt volts",
    "w": "w watt watts",
    "amp": "amp amps ampere amperes",
    "hp": "hp horsepower",
    "cu": "cu cubic",
    "sq": "sq square",
    "gaug": "ga gauge awg",
    "pack": "pk pack packs",
    "piec": "pc pcs piece pieces",
}
UNITS = {spelled: unit for unit, all_ in _SPELLINGS.items() for spelled in all_.split()}
