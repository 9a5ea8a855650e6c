"""A frequency in words."""


def in_hertz(hertz: float) -> str:
    thousands = sum(hertz >= 0.9995 * 1000**power for power in range(1, 6))
    return f"{hertz / 1000**thousands:.3g} {' kMGTP'[thousands].strip()}Hz"
