"""What each kind of screen shows, and how its answer is checked."""

from earmark.base.task_types import installed_tasks
from earmark.collect.screens.base import ScreenKind
from earmark.collect.screens.forms import ConsentScreen, InstructionsScreen, QuestionnaireScreen
from earmark.collect.screens.listening import CalibrationScreen, ScreeningScreen, VolumeScreen
from earmark.collect.screens.trials import FeedbackScreen, TrialScreen

SCREEN_KINDS: dict[str, ScreenKind] = {
    **dict.fromkeys(installed_tasks(), TrialScreen()),
    "consent": ConsentScreen(),
    "instructions": InstructionsScreen(),
    "questionnaire": QuestionnaireScreen(),
    "volume": VolumeScreen(),
    "screening": ScreeningScreen(),
    "calibration": CalibrationScreen(),
    "feedback": FeedbackScreen(),
}
