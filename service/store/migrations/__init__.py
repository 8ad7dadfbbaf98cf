"""Alembic migrations. The store runs them each time it opens."""
