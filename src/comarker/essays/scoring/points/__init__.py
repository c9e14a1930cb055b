"""What an essay says: the required points that it makes, lacks or contradicts."""

from comarker.essays.scoring.points.coverage import Corrections, Coverage, PointFinding
from comarker.essays.scoring.points.lists import MAX_POINTS, parse_points, propose_points

__all__ = ["MAX_POINTS", "Corrections", "Coverage", "PointFinding", "parse_points", "propose_points"]
