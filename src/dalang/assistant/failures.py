"""How a turn can fail. Only these words reach the user: what Hermes says may hold a key."""

UNREACHABLE, OVERLOADED = "agent_unreachable", "agent_overloaded"
MESSAGES = {
    UNREACHABLE: "The assistant's machine cannot be reached. Try again in a few minutes.",
    OVERLOADED: "The assistant's machine is busy with other work. Try again in a few minutes.",
    "agent_unauthorized": "The assistant's machine refused Dalang's key. Tell your administrator.",
    "agent_error": "The assistant could not answer. Try again.",
    "agent_disconnected": "The connection to the assistant broke before it finished. Try again.",
    "agent_timeout": "The assistant took too long, and was stopped.",
    "agent_interrupted": "The server restarted before the assistant finished. Try again.",
    "agent_reply_too_long": "The assistant's answer was too long, and was cut off.",
}


class TurnFailed(Exception):
    def __init__(self, code: str, cause: str = "") -> None:
        super().__init__(code)
        #: `cause` is for the log and the admin, and is never text from the machine.
        self.code, self.cause = code, cause
