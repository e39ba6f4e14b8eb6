"""The parts of scripts/measure-silicon."""
