"""Alembic's entry point. The caller owns the connection and its transaction."""

from alembic import context

from dalang.core.tables import Base, UtcDateTime, has_model


def _render(kind: str, item: object, _context: object) -> str | bool:
    """Migrations name only SQLAlchemy's own types, so they outlive our code."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcDateTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    include_name=has_model,
    render_as_batch=True,
    render_item=_render,  # type: ignore[arg-type]
)
context.run_migrations()
