"""A teacher's standard: what their marks have shown, kept from task to task."""

from comarker.essays.scoring.standard.past import PastTask, Standard

__all__ = ["PastTask", "Standard"]
