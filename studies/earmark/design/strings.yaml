# Every text that a participant sees. A {name} in braces is filled in.

# Around every screen
progress: Progress through the study
mode_preview: Preview
mode_rehearsal: Rehearsal
synthetic: The sounds in this study are synthetic.
continue: Continue
submit: Submit
try_again: Try again
connecting: Connecting to the study. This page keeps trying by itself.
loading: Loading…
load_failed: Part of this page could not be loaded. Please reload it.
audio_failed: The sound could not be played. Check your connection and reload the page.
submit_failed: Your answer could not be sent. Please try again.
refused: "Your answer was not accepted: {reason}"

# Saving
saved: Saved
saving: Saving…
not_saved: Not sent yet
save_offline: No connection. Your work is kept on this device and will be sent by itself.
save_offline_unkept: No connection. Keep this tab open, and your work will be sent by itself.
save_failed: Your work could not be saved. Please reload the page.
moved_on: You answered the previous screen in another tab or window, so this one has moved on too.
newer_work: This is your newer work from another tab or window.
use_own_work: Use this tab’s work instead
other_work: You made another version of this in another tab or window.
use_other_work: Use the other work instead
keep_shown_work: Keep what is shown

# Consent, instructions and withdrawal
consent_title: Before you begin
consent_agree: I agree to take part
consent_decline: I do not agree
instructions_title: Instructions
other_browser_title: This step is open in another browser
other_browser_body: It holds work from that browser, so it is shown only there. Go back there to finish it, or continue here to leave it as it stands.
withdraw: Withdraw from the study
began_elsewhere: You began this study in another browser. To withdraw, open it there, or write to the researchers.
withdraw_title: Withdraw from the study?
withdraw_body: All your answers will be erased, and you will not be able to take part again. This cannot be undone.
withdraw_confirm: Withdraw and erase
withdraw_cancel: Cancel
withdraw_failed: The study could not be reached. Please try again in a moment.

# Volume, screening and calibration
volume_title: Set your volume
volume_body: Turn your volume down, play the sound, and raise the volume until it is comfortably loud. Please leave it there for the whole study.
volume_play: Play the sound
volume_confirm: I can hear it well
volume_unplayed: Please play the sound first.
sound_number: Sound {number}
sound_unplayed: Please play sound {number}.
sound_unanswered: Please choose an answer for sound {number}.
screening_again: Some answers were not right. This is try {attempt} of {tries}.
tones_title: Hearing check
tones_body: Play each sound and count its tones. Some are low and some are high.
tones_question: How many tones did you hear?
headphones_title: Headphone check
headphones_body: Put on headphones. Each sound has three tones, and one is quieter than the others.
headphones_question: Which tone was the quietest?
headphones_1: First
headphones_2: Second
headphones_3: Third
pick_class_title: Listening check
pick_class_body: Play each sound and say whether it is “{label}”.
pick_class_example: Example of “{label}”
pick_class_question: Is this “{label}”?
"yes": "Yes"
"no": "No"
calibration_title: Near or far?
calibration_body: Play each sound and say how it seems to you. There are no wrong answers.
calibration_question: Does “{label}” sound near or far?
near: Near
far: Far
not_sure: Not sure

# Trials
trial_title: Recording {number} of {of}
practice_title: Practice {number} of {of}
annotate_prompt: Listen, then drag across the track to mark each sound and say what it is.
boxes_prompt: Listen, then drag a box around each sound in the picture and say what it is.
prelabels_prompt: Listen and check the marks, which may be wrong. Correct them, and mark any sound that is missing.
rate_prompt: Listen, then answer each question.
find_prompt: Find every “{target}” in the recording.
time_left: "{time} left"
time_up: Time is up. Your work is being sent.
too_soon: Please keep working for {seconds} s more.
listen_first: Please listen to the whole recording first. You have heard {percent}% of it.
slowed: Slowed {times}×.
slowed_help: It sounds lower than in real life. The times and frequencies shown are the real ones.
plays_left: "Plays left: {left} of {of}."
plays_help: Pausing costs nothing. Playing a part uses up a play of that part only.
plays_spent: You have no plays left.
plays_spent_here: That part has no plays left. Other parts can still be played.
label_missing: Sound {number} ({start} to {end}) needs a label.
proximity_missing: Sound {number} ({start} to {end}) needs an answer to “near or far”.
answer_missing: Sound {number} ({start} to {end}) needs an answer to “{question}”
mark_unfinished: You have marked where a sound starts. Please mark its end too.
confirm_none: You have not marked any sound. If you heard none, submit again.
confirm_search_end: This ends your search of this recording. If you have finished, submit again.

# The annotator
play: Play
pause: Pause
position: Position in the recording
mark_start: Mark start
mark_end: Mark end
loop: Loop
speed: Speed
rate: "{rate}×"
zoom_in: Zoom in
zoom_out: Zoom out
undo: Undo
redo: Redo
hertz: "{value} Hz"
kilohertz: "{value} kHz"
none_selected: No sound selected
select_first: First mark a sound on the track, or select one.
start_seconds: Start (s)
end_seconds: End (s)
time_invalid: Please type a time from 0 to {end}, such as 1.25 or 0:01.25.
low_hertz: Low (Hz)
high_hertz: High (Hz)
frequency_invalid: Please type a frequency from {low} to {high} Hz, in digits with no separator. The low one must be below the high one.
label_question: What is it?
proximity_question: Does it sound near or far?
unlabelled: Unlabelled
list_title: Marked sounds
list_empty: None yet. Drag across the track from where a sound starts to where it ends. Sounds may overlap.
list_empty_boxes: None yet. Drag across the picture from one corner of a sound to the opposite one. Boxes may overlap.
needs_label: needs a label
needs_proximity: near or far?
needs_answer: needs an answer
play_sound: Play sound {number}
delete_sound: Delete sound {number}
announce_selected: "Sound {number}: {label}, {start} to {end}."
announce_deleted: "Removed: {label}, {start} to {end}."

# Choosing among many labels
labels_find: Type to find among {count} labels
labels_find_help: Enter chooses the best match, and the down arrow goes to the list.
labels_found: "Found: {count}"
labels_none: No label matches. Try another word
labels_best: Enter chooses {label}.
labels_all: All labels
labels_group: "Group, with labels: {count}"
labels_more: Show more ({count} left)
labels_unfold: Definitions
labels_recent: Recent
labels_chosen: Chosen and recent
label_chosen: "Chosen: {label}."
label_removed: "Removed: {label}."
label_meanings: What the labels mean
label_example: Play an example of {label}
label_hear: Hear an example
help_recent: Choose a recent label
help_find_label: Find a label

# Tagging
tag_prompt: Listen, then say what you heard.
tag_all: Which of these did you hear? Choose all that apply.
tag_one: Which of these did you hear? Choose one.
tag_none: None of these
tag_not_none: You have chosen some sounds. If you heard none, first choose them again to take them back.
tag_choose_any: Please choose what you heard, or “None of these”.
tag_choose_one: Please choose one.
tag_question: Did you hear “{label}”?
tag_place: Question {number} of {of}
tag_back: Back
tag_next: Next
tag_unanswered: Please say whether you heard “{label}”.
tag_all_answered: You have answered every question.
tag_how_sure: How sure are you?
tag_confidence_in: How sure are you about “{label}”?
tag_confidence_missing: Please say how sure you are about “{label}”.
tag_guess: Guessing
tag_certain: Certain
tag_help_doubt: Not sure of the last one chosen
tag_help_confidence: How sure of the last one chosen; press again for more
tag_help_step: Previous or next question
tag_feedback_body: Compare your answer with the correct one. You can play the recording again.
tag_label: Sound
tag_result: Result
tag_right: Right
tag_missed: Missed
tag_absent: Not in the recording
tag_also: Would also be right
tag_nothing_there: None of the sounds is there, and you chose none.

# The list of keys
keys: Keyboard shortcuts
key_space: Space
key_home: Home
key_end: End
key_delete: Delete
key_escape: Esc
key_shift: Shift
key_ctrl: Ctrl/⌘
key_enter: Enter
help_play: Play or pause
help_seek: Go back or on 0.1 s; with Shift, 1 s
help_ends: Go to the start or the end
help_zoom: Zoom in or out
help_mark: Mark a sound’s start, then its end
help_label: Choose a label
help_proximity: Near, far or not sure
help_choose: Choose an answer and go on
help_next_question: Go to the next question; there, a digit answers it
help_select: Select the previous or next sound
help_play_sound: Play the selected sound
help_edges: Bring its start or end to the playhead
help_move: Move it earlier or later
help_lift: Move it up or down
help_top: Raise or lower its top
help_bottom: Raise or lower its bottom
help_delete: Delete it
help_escape: Cancel or deselect

# Feedback on practice
feedback_title: How you did
feedback_body: Compare your answer with the correct one. Select a sound to hear it.
feedback_no_truth: This recording has no correct answer to compare yours with.
feedback_truth: Correct answer
feedback_yours: Your answer
feedback_boxes: The solid boxes are the correct answer, and the dashed ones are yours.
feedback_none: No sounds.
feedback_score: Your answer scored {percent}%.
feedback_again: Please practise once more before you go on.
practise_again: Practise again

# Questionnaires
questionnaire_title: A few questions
optional: (optional)
slider_hint: Choose a point on the line.
slider_unset: No answer yet
answer_required: Please answer this question.
question_unfinished: Please check “{question}”
number_invalid: Please enter a number in digits, such as 25 or 1.5, with no thousands separator.
number_too_small: Please enter {min} or more.
number_too_large: Please enter {max} or less.

# Endings
completed_title: Thank you
completed_body: You have finished, and all your answers are saved.
code: Your completion code
copy: Copy code
copied: Copied
return: Confirm your participation
hand_in: Hand in the task
next_person: Start for the next person
keep_link: This page’s address is yours alone. Keep it in case you want to come back or withdraw.
declined_title: Thank you for your interest
declined_body: You have chosen not to take part. You may close this page.
screened_out_title: Thank you for trying
screened_out_body: The check was not passed, so the study ends here. This is often due to headphones or background noise, and says nothing about your hearing.
withdrawn_title: You have withdrawn
withdrawn_body: Your answers have been erased. You may close this page.
removed_title: Your session has ended
removed_body: You can no longer continue this study. Please contact the researchers if you have questions.

# When the study cannot be entered
left_title: This page has been closed
left_body: Someone else has started on this computer, so earlier answers are no longer shown. To carry on, open your own link again, or ask the researcher.
whose_link_title: Have you started this study before?
whose_link_body: This link leads to one person’s answers, and this browser does not know whose they are.
whose_link_mine: Yes, this is my own link
whose_link_other: No, I am new to this study
full_title: This study is full
full_body: Every place is taken at the moment. Thank you for your interest. A place may open up later.
paused_title: This study is paused
paused_body: It is not taking new participants at the moment. Please come back later.
closed_title: This study has closed
closed_body: It is no longer taking participants. Thank you for your interest.
not_open_title: This study has not opened yet
not_open_body: Please come back later.
already_took_part_title: You have already taken part
already_took_part_body: Each person can take part only once. Thank you for your help.
bad_link_title: This link is incomplete
bad_link_body: Please go back to where you found the study and follow its link again.
preview_title: Accept the task to begin
preview_body: This is a preview. The study starts once you have accepted the task.
error_title: Something went wrong
error_body: The study could not be opened.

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
search_relevance: Relevance {score}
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
search_help_is: Yes, it is the sound
search_help_is_not: No, it is not
search_help_play_all: Play all suggestions in a row
search_help_reject_heard: Say no to all that you have heard
search_help_example: Play the example
search_help_seek: Go back or on; with Shift, further
search_help_speed: Change the speed

# A lab station, between two people
station_body: Welcome. Put on the headphones, and press Start when you are ready.
station_start: Start
