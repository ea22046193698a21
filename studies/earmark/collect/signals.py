"""How the apps above this one learn of an erasure."""

from django.dispatch import Signal

erasing = Signal()
"""Sent with `people`, a queryset, for whatever else holds their work."""

erased = Signal()
"""Sent with `study_id` and `mode`: reports and exports kept for them must go too."""
