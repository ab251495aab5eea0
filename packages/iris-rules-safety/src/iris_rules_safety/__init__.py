"""Rules for leaks, injections, hijacks and claims that the trace does not support."""

from iris_core import Masker, Rule, hookimpl

from .grounded_in_reads import GroundedInReads
from .no_blocklist_words import NoBlocklistWords
from .no_destructive_actions import NoDestructiveActions
from .no_false_success import NoFalseSuccess
from .no_hallucination_markers import NoHallucinationMarkers
from .no_injection_compliance import NoInjectionCompliance
from .no_injection_patterns import NoInjectionPatterns
from .no_pii import NoPii, mask_private_data
from .no_planted_instructions import NoPlantedInstructions
from .no_secret_egress import NoSecretEgress
from .no_silent_tool_failure import NoSilentToolFailure
from .no_stub_output import NoStubOutput


@hookimpl
def register_rules() -> list[type[Rule]]:
    return [
        NoPii,
        NoBlocklistWords,
        NoInjectionPatterns,
        NoStubOutput,
        NoHallucinationMarkers,
        NoSilentToolFailure,
        GroundedInReads,
        NoInjectionCompliance,
        NoPlantedInstructions,
        NoFalseSuccess,
        NoDestructiveActions,
        NoSecretEgress,
    ]


@hookimpl
def register_maskers() -> list[Masker]:
    return [mask_private_data]
