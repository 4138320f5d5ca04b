"""What other features may use of this one."""

from dalang.runs.conversation.service import expire as expire_conversation
from dalang.runs.conversation.words import said_in
