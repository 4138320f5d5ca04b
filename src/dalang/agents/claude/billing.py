"""`ANTHROPIC_API_KEY` is often set for another program, so it is billed only with consent."""

from collections.abc import Collection, Mapping

from dalang.agents.claude.user_state import KEY_VARIABLE, UserState


def withheld(env: Mapping[str, str], own_variables: Collection[str]) -> dict[str, str]:
    """What to lay over `env`. The key stays if the user approved it, or wrote it in the entry."""
    if not (key := env.get(KEY_VARIABLE)):
        return {}
    user = UserState.load(env)
    is_unapproved = user.would_ask_about(key) and KEY_VARIABLE not in own_variables
    return {KEY_VARIABLE: ""} if is_unapproved or user.rejected(key) else {}


def how_to_approve(agent: str) -> str:
    return (
        f"{KEY_VARIABLE} is set, but you have not approved billing it. To do so, start `claude` "
        "once where it is set and answer Yes (or turn it on in /config), or put the key in `env` "
        f"under [agents.{agent}] in config.toml."
    )
