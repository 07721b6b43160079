"""The instructor's side of classeval: release, grade, review and export."""
