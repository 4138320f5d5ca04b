"""What other features may use of this one."""

from dalang.fleet.machines import peers
from dalang.fleet.machines.events import MachineRevoked, MembershipChanged, PeerChanged
from dalang.fleet.machines.link import connection
from dalang.fleet.machines.models import membership, require_member
from dalang.fleet.machines.points import WHILE_CONNECTED
from dalang.fleet.machines.schemas import MachineName
from dalang.fleet.machines.subjects import LIVE
from dalang.fleet.machines.views import require_known
