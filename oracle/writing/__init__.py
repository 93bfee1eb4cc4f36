"""How every layer writes things down: as text that is safe to show, and as strict JSON."""
