"""Moodle's headings and answers in the languages that we know, in `sheet.folded` form. Add a language here."""

import re

ID = {"identifier", "id", "identificador", "identificativo", "identifiant"}
TEAM = ("group", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
NO_TEAM = re.compile("default|notamember|standard|défaut|defecto|padrão|standaard")
FULL_NAME = {"fullname", "vollständigername", "nombrecompleto", "nomcomplet", "nomecompleto"}
GRADE = {"grade", "bewertung", "calificación", "valutazione", "cijfer", "ocena", "оценка", "評点", "成绩"}
GRADE_IF_ID_IS = {"note": "identifiant", "nota": "identificador"}  # elsewhere, a column of the instructor's own notes
MAXIMUM = re.compile(r"max|máx|mass|bestwert|höchst|maks|макс|最大|最高")
COMMENT = re.compile(r"feedback|[ck]omm?ent|opmerking|коммент|отзыв|コメント|评语|評語")
STATUS = re.compile(r"stat|estado|статус|状态|ステータス")
DRAFT = re.compile(r"draft|entwurf|borrador|brouillon|bozza|rascunho|concept|wersjarobocza|черновик|下書き|草稿")
YES = {"yes", "ja", "sí", "si", "sì", "oui", "sim", "tak", "да", "はい", "是"}
NO = {"no", "nein", "non", "não", "nee", "nie", "нет", "いいえ", "否"}
