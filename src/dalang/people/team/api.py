"""What other features may use of this one."""

from dalang.people.team.cards import delete_card
from dalang.people.team.events import CardChanged, MemberChanged
from dalang.people.team.members import remove_member
from dalang.people.team.models import Card, Column, Member
