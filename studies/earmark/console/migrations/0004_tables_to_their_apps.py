from django.db import migrations

TABLES = {
    "ApiToken": "accounts_apitoken",
    "LoginTry": "accounts_logintry",
    "Member": "authoring_member",
    "Draft": "authoring_draft",
    "Upload": "authoring_upload",
    "Product": "deliverables_deliverable",
    "Summary": "monitoring_summary",
}


class Migration(migrations.Migration):
    """Hands each table, with its rows, to the app whose first migration describes it."""

    dependencies = [("console", "0003_summary_cell")]

    operations = [
        *(migrations.AlterModelTable(model, table) for model, table in TABLES.items()),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel(model) for model in TABLES]
        ),
    ]
