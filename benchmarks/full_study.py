"""Fills the seeing-sound template with copies of simulated people, who came through Prolific.

The copies are not marked as simulated, since those are never paid. Use a site that is thrown away.
"""

from django.db import connection, transaction

from earmark.authoring import rehearsals
from earmark.collect import studies
from earmark.collect.creation import create_study
from earmark.collect.models import Participant, Place, Response, new_code, new_pseudonym
from earmark.db.rows import column_fields
from earmark.design import parse_study
from earmark.design.templating import template_folder
from earmark.monitoring import summaries
from earmark.monitoring.models import Summary
from earmark.recruit.models import Listing, Payment, Submission

CELLS = 18
TERMS = "recruitment: {service: prolific, reward: 4, currency: GBP, minutes: 25, bonus: 1}\n"


def full_study(count):
    """Of those who finished, the first half have had their reward."""
    folder = template_folder("seeing-sound")
    text = (folder / "study.yaml").read_text() + TERMS
    text = text.replace("per_cell: 30", f"per_cell: {-(-count // CELLS)}")
    study = create_study(parse_study({"study.yaml": text}, folder))
    rehearsals.simulate(study.id, 2 * CELLS + 6, 0.15, lambda *_: None)
    summaries.refresh_everywhere()
    with transaction.atomic():
        _copy_people(study, count)
        _submit(study)
    return studies.move(study, "open")


def _copy(model, link, **changed):
    """For each row of `copies`, the rows whose `link` is its example, with some SQL in columns."""
    names = [field.column for field in column_fields(model) if field.column != "id"]
    values = ", ".join(changed.get(name, f'original."{name}"') for name in names)
    table, columns = model._meta.db_table, '", "'.join(names)
    connection.cursor().execute(
        f'INSERT INTO {table} ("{columns}") SELECT {values} '
        f"FROM copies CROSS JOIN {table} original WHERE original.{link} = copies.example"
    )


def _copy_people(study, count):
    examples, copies = {}, []
    for person in study.participants.exclude(plan=None):
        examples.setdefault(str(person.plan["cell"]), []).append(person.id)
    places = study.place_set.filter(mode="live").order_by("number")[:count]
    for place, number, cell in places.values_list("id", "number", "plan__cell"):
        like = examples[str(cell)]
        copies.append((like[number // CELLS % len(like)], place, new_pseudonym(), new_code()))
    cursor = connection.cursor()
    cursor.execute("CREATE TEMPORARY TABLE copies (example INT, place INT, name TEXT, code TEXT)")
    cursor.executemany("INSERT INTO copies VALUES (%s, %s, %s, %s)", copies)
    names = dict.fromkeys(("pseudonym", "identity", "worker_id", "reference"), "name")
    live = {"mode": "'live'", "simulated": "FALSE", "service": "'prolific'"}
    _copy(Participant, "id", place_id="place", code="copies.code", **names, **live)
    person = "(SELECT id FROM collect_participant WHERE pseudonym = copies.name)"
    _copy(Response, "participant_id", participant_id=person)
    # Nobody takes exactly as long as another.
    seconds = "original.seconds + place % 997 / 10.0"
    _copy(Summary, "participant_id", participant_id=person, seconds=seconds)
    Place.objects.filter(participants__standing="counted").update(taken=True)


def _submit(study):
    people = list(study.participants.filter(mode="live").values_list("id", "reference", "progress"))
    listing = Listing.objects.create(study=study, remote_id="0", state="ended", places=len(people))
    submissions = Submission.objects.bulk_create(
        Submission(
            study=study,
            listing=listing,
            participant_id=person,
            reference=reference,
            status="submitted" if progress == "completed" else "returned",
        )
        for person, reference, progress in people
    )
    finished = [submission for submission in submissions if submission.status == "submitted"]
    Payment.objects.bulk_create(
        Payment(
            study=study,
            participant_id=paid.participant_id,
            submission=paid,
            payee=paid.reference,
            kind="reward",
            state="done",
            amount=4,
            fee="1.71",
        )
        for paid in finished[: len(finished) // 2]
    )
    study.submissions.filter(payments__kind="reward").update(status="approved")
