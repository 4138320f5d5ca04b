"""What other features may use of this one."""

from dalang.automation.lead.asks import decide
from dalang.automation.lead.cases import Case, Option
from dalang.automation.lead.models import Decision, Result, Source
from dalang.automation.lead.switches import LEAD, LeadOff
