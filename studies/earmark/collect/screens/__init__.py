"""What each kind of screen shows, and how its answer is checked."""

from earmark.collect.screens.annotate import AnnotateScreen, FeedbackScreen
from earmark.collect.screens.base import Screen
from earmark.collect.screens.forms import ConsentScreen, InstructionsScreen, QuestionnaireScreen
from earmark.collect.screens.listening import CalibrationScreen, ScreeningScreen, VolumeScreen
from earmark.collect.screens.search import SearchScreen

SCREENS: dict[str, Screen] = {
    "consent": ConsentScreen(),
    "instructions": InstructionsScreen(),
    "questionnaire": QuestionnaireScreen(),
    "volume": VolumeScreen(),
    "screening": ScreeningScreen(),
    "calibration": CalibrationScreen(),
    "annotate": AnnotateScreen(),
    "feedback": FeedbackScreen(),
    "search": SearchScreen(),
}
