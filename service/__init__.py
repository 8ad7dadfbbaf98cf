"""All that touches the world, and the only place where the parts are wired together."""
