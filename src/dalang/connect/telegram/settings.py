"""The `[telegram]` table."""

from typing import Annotated, ClassVar

from pydantic import Field

from dalang.runs.runs.api import ModelSection

UserId = Annotated[int, Field(ge=0, lt=2**53)]
ChatId = Annotated[int, Field(gt=-(2**53), lt=2**53)]


class TelegramSettings(ModelSection):
    table: ClassVar[str] = "telegram"
    login_only: ClassVar[bool] = True

    bot_token: str = Field("", max_length=200, repr=False, description="From @BotFather.")
    agent_token: str = Field(
        "",
        max_length=200,
        repr=False,
        description="A token with capabilities, which is all that the operator acts with. Empty: "
        "no operator.",
    )
    allowed_user_ids: list[UserId] = Field(
        [],
        max_length=50,
        description="The Telegram users whom the bot answers. It ignores anyone else.",
    )
    chat_id: ChatId = Field(
        0, description="Where questions go; a group's id is negative. 0: to each allowed user."
    )
    project: str = Field(
        "",
        description="The project that the operator's runs and costs are listed under. Empty: the "
        "oldest.",
    )
    personality: str = Field("", description="A subagent whose prompt sets the operator's manner.")
    typing: bool = Field(
        True, description="Show that the operator is typing while its reply is due."
    )
    api_url: str = Field(
        "https://api.telegram.org",
        pattern=r"^https?://[^\s?#]+$",
        description="The Bot API's address. Change it only for a Bot API server of your own.",
    )
