"""Units of measure, and conversion between them."""

from typing import NamedTuple


class Unit(NamedTuple):
    """A quantity in this unit is `(quantity + offset) * size` in its dimension's base unit."""

    dimension: str
    size: float
    offset: float = 0


_SPELLINGS = {
    Unit("time", 1e-9): "ns nanosecond",
    Unit("time", 1e-6): "μs microsecond",
    Unit("time", 1e-3): "ms msec milli millisecond milisegundo",
    Unit("time", 1): "s sec second segundo seconde sekunden",
    Unit("time", 60): "min minute minuto minuten",
    Unit("time", 3600): "h hr hour hora heure stunden",
    Unit("time", 86_400): "day night día noche jour tage tagen",
    Unit("time", 604_800): "week semana semaine wochen",
    Unit("time", 2_629_800): "month mes meses mois monate",
    Unit("time", 31_557_600): "yr year año jahre",
    Unit("data", 1): "byte",
    Unit("data", 1e3): "kb kib kilobyte",
    Unit("data", 1e6): "mb mib megabyte",
    Unit("data", 1e9): "gb gib gigabyte",
    Unit("data", 1e12): "tb tib terabyte",
    Unit("length", 1e-3): "mm millimeter millimetre",
    Unit("length", 1e-2): "cm centimeter centimetre",
    Unit("length", 1): "m meter metre metro",
    Unit("length", 1e3): "km kph kmh kilometer kilometre kilómetro",
    Unit("length", 0.0254): "inch inches",
    Unit("length", 0.3048): "ft foot feet",
    Unit("length", 1609.344): "mi mph mile milla",
    Unit("mass", 1e-6): "mcg μg microgram",
    Unit("mass", 1e-3): "mg milligram",
    Unit("mass", 1): "g gram gramo",
    Unit("mass", 1e3): "kg kilo kilogram",
    Unit("mass", 1e6): "tonne",
    Unit("mass", 28.3495): "oz ounce",
    Unit("mass", 453.592): "lb pound",
    Unit("volume", 1e-3): "ml milliliter millilitre",
    Unit("volume", 1): "l liter litre litro",
    Unit("volume", 3.78541): "gal gallon",
    Unit("temperature", 1): "°c c celsius",
    Unit("temperature", 5 / 9, -32): "°f f fahrenheit",
    Unit("temperature", 1, -273.15): "kelvin",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}


def unit_named(word: str) -> Unit | None:
    """Return the unit that a lower-case word names, in the singular or plural."""
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def conversions(quantity: float, unit: Unit | None, target: Unit) -> list[float]:
    """Return what a quantity comes to in `target`. If its unit is unknown, each is tried."""
    units = [unit] if unit else _SPELLINGS
    found = [
        (quantity + unit.offset) * unit.size / target.size - target.offset
        for unit in units
        if unit.dimension == target.dimension
    ]
    if target.dimension == "data":  # a kilobyte is also 1,024 bytes
        found += [size * 1.024**power for size in found for power in range(-4, 5)]
    return found
