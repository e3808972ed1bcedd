"""The writes that Hermes holds for approval, as cards."""
