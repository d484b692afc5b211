"""The built-in sites: rows say which files make a version, and the file store holds the bytes."""

from django.db import models

from approvals.models.releases import Target


class Blob(models.Model):
    """A file's content, stored once however many versions hold it."""

    id = models.CharField(primary_key=True, max_length=64)
    # Small files share one object, since a store takes far longer over many than over one.
    pack = models.CharField(max_length=100, blank=True, db_index=True)
    offset = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)
    is_utf8 = models.BooleanField(default=True)
    content = models.BinaryField(default=b"")  # only until `upkeep` has moved it to a pack

    def __str__(self) -> str:
        return self.id


class Version(models.Model):
    """A module's folder at one commit. Its files never change."""

    module = models.CharField(max_length=64)
    commit = models.CharField(max_length=64)
    output = models.CharField(max_length=200, blank=True)
    is_whole = models.BooleanField(default=False)  # its files are added a batch at a time
    is_surveyed = models.BooleanField(default=False)  # the next three have been found out
    uses_storage = models.BooleanField(default=False)  # cookies or web storage
    is_app = models.BooleanField(default=False)  # its scripts decide what an address shows
    withheld = models.JSONField(default=list)  # paths that hold a secret which nobody has waived

    class Meta:
        constraints = [
            models.UniqueConstraint(name="exported_once", fields=["module", "commit", "output"])
        ]

    def __str__(self) -> str:
        return f"{self.module}@{self.commit[:7]}"


class VersionFile(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField()
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="uses")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_file_a_path", fields=["version", "path"])]

    def __str__(self) -> str:
        return self.path


class Site(models.Model):
    """Which version an address serves. Saving this one row is the whole switch."""

    module = models.CharField(max_length=64)
    target = models.CharField(max_length=16, choices=Target)
    version = models.ForeignKey(Version, models.PROTECT, related_name="sites")
    order = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_site", fields=["module", "target"])]

    def __str__(self) -> str:
        return f"{self.target}/{self.module}"
