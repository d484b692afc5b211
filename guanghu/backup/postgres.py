"""Moving an embedded installation's rows into PostgreSQL, value for value."""

from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection
from tqdm import tqdm

from audit.search.indexing import start_afresh
from audit.transactions import exclusive


@exclusive()
def copy_rows(source: str) -> None:
    """Replaces every row with those of the database `source`, which has the same migrations."""
    models = [
        model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy
    ]
    quote = connection.ops.quote_name
    cursor: Any
    with connection.cursor() as cursor:
        for model in tqdm(models, desc="写入 PostgreSQL", unit="表", disable=None, leave=False):
            table, fields = quote(model._meta.db_table), model._meta.concrete_fields
            if model._base_manager.exists():  # such as the permissions that migrating made
                cursor.execute(f"DELETE FROM {table}")
            columns = ", ".join(quote(str(field.column)) for field in fields)
            rows = model._base_manager.using(source).values_list(*(f.attname for f in fields))
            # COPY rather than the ORM, which would stamp each row with the present time.
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows.order_by().iterator():
                    values = zip(fields, row, strict=True)
                    copy.write_row([f.get_db_prep_save(value, connection) for f, value in values])
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        start_afresh()  # the text index is built again at the next start
        cursor.execute("ANALYZE")  # or the first queries are planned for empty tables
