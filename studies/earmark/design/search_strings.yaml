# The search screen. It also uses the annotator's words for playing, zooming, saving and keys.

search_connecting: Connecting. This page keeps trying by itself.
search_indexing: "Preparing the recording: {percent}%"
search_indexing_note: This is done once for a recording. You can leave and come back.
search_failed: This recording cannot be searched
search_closed: This search is over, so it can no longer be changed.
search_overruled: You gave two answers for {start} to {end}, and the one from another tab or window stands.
search_use_overruled: Use “{answer}” instead
search_keep_standing: Keep that answer
search_verdict_target: It is the sound
search_verdict_other: It is not the sound
search_verdict_none: No answer
search_overruled_before_end: Two of your tabs gave different answers. Choose one above, then submit.
search_export: Export
search_example: Example
search_map: Map of the whole recording

# The selected region
search_nothing_selected: Nothing selected
search_kind_none: Is this the sound?
search_kind_target: Marked as the sound
search_kind_other: Marked as not the sound
search_selected: "{kind} {start} to {end}"
search_listen: Listen
search_yes: "Yes"
search_no: "No"
search_next: Next
search_delete: Delete
search_judged_target: Marked as the sound.
search_judged_other: Marked as not the sound.
search_judged_none: Deleted.

# Suggestions
search_suggestions: Suggestions
search_confidence: "{percent}% likely"
search_play_all: Play all
search_reject_heard: No to all heard
search_thinking: Looking for more…
search_exhausted: There is nothing left to suggest.
search_no_example: Find one instance of the sound and drag across it on the track. Suggestions then follow.
search_too_early: It is too early to tell how many are left.
search_remaining: About {count} left to find (likely {low} to {high}).
search_few_remaining: Few or none are left (likely {low} to {high}). Go on a little to be sure.
search_stop: You have probably found them all. You can stop here.
search_nothing_alike: Nothing like the example has turned up. If you can find one by ear, mark it, and suggestions will improve.

# Already labelled
search_labelled: Already labelled
search_count_target: Found ({count})
search_count_other: Rejected ({count})
search_none_found: None yet. To mark the sound, drag across the track from its start to its end.
search_none_rejected: None yet. Suggestions that you say no to are listed here.
search_accept_row: Mark {span} as the sound
search_remove_row: Remove {span}

# The list of keys
search_help_yes: Yes, it is the sound; play the next
search_help_no: No, it is not; play the next
search_help_play_all: Play all suggestions in a row
search_help_reject_heard: Say no to all that you have heard
search_help_example: Play the example
search_help_seek: Go back or on; with Shift, further
search_help_speed: Change the speed
