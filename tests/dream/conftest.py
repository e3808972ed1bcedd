from tests.places.clock import clock

__all__ = ["clock"]
