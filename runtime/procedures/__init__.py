"""Running procedures, keeping what they did, and reporting on them."""
