"""T-SQL's conversions, operators and functions give the same on both engines, for seeded values."""

import itertools

from engines import Agreement, is_close, listed

INTEGERS = {"tinyint": (0, 255), "smallint": (-(2**15), 2**15 - 1), "int": (-(2**31), 2**31 - 1)}
INTEGERS |= {"bigint": (-(2**63), 2**63 - 1)}
DECIMALS = [(5, 0), (7, 2), (18, 2), (18, 18), (19, 4), (38, 0), (38, 2), (38, 10), (38, 20)]
NUMBERS = [*INTEGERS, *(f"decimal({p},{s})" for p, s in DECIMALS), "smallmoney", "money"]
MOMENTS = [
    "date",
    "time(3)",
    "time(7)",
    "smalldatetime",
    "datetime",
    "datetime2(0)",
    "datetime2(7)",
]
MOMENTS += ["datetimeoffset(2)", "datetimeoffset(7)"]
FLOATS = "0 1 -1 0.5 2.5 -2.5 2.675 1.005 0.125 1234565 1234575 1.234565 0.1 0.00001234565 999999.5"
FLOATS += " 255.9 1e15 4503599627370497 9223372036854775808 -9223372036854775808 1e25 3.5e38 1e300"
WORDS = [
    *listed(
        "abc ABC Abd ab-c ab'c a-bc coop co-op 10 9 a_b a%b a.b.c [x] Zürich zurich ZÜRICH Straße",
        None,
    ),
    *listed(
        "STRASSE Ærø aero Señora senora école Ecole İzmir ΟΔΟΣ οδος Москва мой ёж 仓库 门 马 一 丁",
        None,
    ),
    *listed("ａｂｃ カタ かた 한글 €5 £5 x² ½ Tiếng", None),
    *["", " ", "abc  ", " abc", "a b", "a\tb", "a \tb", "ab\u00adc", "a\nb", "a\\b"],
]
NUMERALS = [
    *listed(
        "0 1 -1 +7 007 255 256 32768 2147483648 9223372036854775807 9223372036854775808 1. .5", None
    ),
    *listed(
        "1.5 -2.555 1e3 1D-2 1e400 1e $12.50 -$3 $-3 €4 1,234.5 1,2 . - + true FALSE abc 0x1 NaN",
        None,
    ),
    *["", " ", " 12 ", "- 5", "1 2", "12\n", "9" * 38, "9" * 39, "0." + "3" * 50, "0" * 50 + "1"],
]
SPELLINGS = [
    *listed(
        "2024-02-29 2023-02-29 2024-2-9 2024/12/01 1/2/2024 13/2/2024 01.02.03 1-2-50 "
        "20240229 240229",
        None,
    ),
    *listed(
        "2024 20241301 0001-01-01 0000-01-01 9999-12-31 1752-12-31 13:05 1:05:09.5 25:00 "
        "abc 12 2024-13",
        None,
    ),
    *listed(
        "2024-02-29T13:05:01 2024-02-29T13:05:01.123Z 2024-02-29T13:05:01+05:30 29-Feb-2024", None
    ),
    *[
        "",
        "2024-02-29 13:05",
        "2024-02-29 23:59:59.999",
        "2024-02-29 23:59:59.99999995",
        "Feb 29 2024",
    ],
    *["February 3, 2024 1:05PM", "3 mar 24", "12:30 am", "0:30 pm", "2024-02-29 13:05:01 -08:00"],
    *[
        "9999-12-31 23:59:59.9999999",
        " 2024-02-29 ",
        "2024-02-29 13:05:01:123",
        "2024-02-29 13:60",
        "n/a",
    ],
]
PARTS = listed("year quarter month dayofyear day week weekday hour minute second millisecond", None)


def texts(words):
    return ["N'" + word.replace("'", "''") + "'" for word in words]


class Numbers(Agreement):
    def values(self, kind, count=30, spare=0):
        """Of any size, with the type's ends. With `spare`, they have so many digits fewer."""
        if kind in ("real", "float"):
            known = [
                f"'{text}'" for text in FLOATS.split() if kind == "float" or float(text) < 3e38
            ]
            return known + [f"'{self.random.uniform(-1, 1) * 10**n!r}'" for n in range(-6, 20)]
        if kind.startswith("decimal"):
            digits, scale = map(int, kind[8:-1].split(","))
            least, most = 1 - 10 ** (digits - spare), 10 ** (digits - spare) - 1
        else:
            scale = 4 if "money" in kind else 0
            least, most = INTEGERS[{"smallmoney": "int", "money": "bigint"}.get(kind, kind)]
        held = [0, 1, 5, 10**scale // 2, least, most]
        held += [
            self.random.randint(least, most) // 10 ** self.random.randrange(len(str(most)))
            for _ in range(count)
        ]
        self.random.shuffle(held)
        split = ((n < 0, *divmod(abs(n), 10**scale)) for n in held)
        return [
            f"'{'-' * sign}{whole}{f'.{part:0{scale}}' * (scale > 0)}'"
            for sign, whole, part in split
        ]

    def test_conversions(self):
        kinds = [*NUMBERS, "real", "float"]
        self.table(**{f"c{i}": (kind, self.values(kind)) for i, kind in enumerate(kinds)})
        targets = [*kinds, "bit", "varchar(50)", "char(4)", "nvarchar(4)", "datetime"]
        self.agree(
            f"{self.random.choice(['CAST', 'TRY_CAST', 'TRY_CAST'])}(c{i} AS {to})"
            for i, kind in enumerate(kinds)
            for to in targets
            if to != kind
        )
        self.agree(f"CONVERT(varchar(40), c14, {style})" for style in (0, 1, 2))
        self.agree(
            f"CAST(CAST(c{i} AS {to}) AS {kinds[i]})"
            for i in (0, 1, 2, 3, 14)
            for to in ("binary(3)", "varbinary(9)")
        )

    def test_text_as_numbers(self):
        self.table(s=("nvarchar(60)", texts(NUMERALS)))
        self.agree(
            f"{cast}(s AS {to})"
            for cast in ("CAST", "TRY_CAST")
            for to in [*NUMBERS, "real", "float", "bit"]
        )
        self.agree(["ISNUMERIC(s)"])

    def test_arithmetic(self):
        kinds = [*NUMBERS, "real", "float"]
        columns = {
            f"{side}{i}": (
                kind,
                self.values(kind, spare=21 * kind.startswith("decimal(38") * (side == "b")),
            )
            for side in "ab"
            for i, kind in enumerate(kinds)
        }
        self.table(**columns)
        pairs = [(i, i) for i in range(len(kinds))] + [
            (2, 5),
            (6, 2),
            (10, 3),
            (10, 6),
            (11, 6),
            (5, 11),
            (14, 2),
            (14, 6),
        ]
        self.agree(
            f"a{i} {op} b{j}" for i, j in pairs for op in "+-*/%" if op != "%" or max(i, j) < 15
        )

    def test_functions(self):
        kinds = ["int", "bigint", "decimal(7,2)", "decimal(38,10)", "money", "float"]
        self.table(
            **{f"c{i}": (kind, self.values(kind)) for i, kind in enumerate(kinds)},
            n=("int", ["-70", "-3", "0", "2", "31"]),
        )
        calls = [
            "ABS(#)",
            "SIGN(#)",
            "FLOOR(#)",
            "CEILING(#)",
            "ROUND(#, 1)",
            "ROUND(#, -2)",
            "ROUND(#, 0, 1)",
            "GREATEST(#, n)",
            "-#",
        ]
        self.agree(call.replace("#", f"c{i}") for call in calls for i in range(len(kinds)))
        self.agree(
            [
                "SQRT(c5)",
                "SQUARE(c5)",
                "DEGREES(c5)",
                "POWER(2, n)",
                "BIT_COUNT(c0)",
                "c0 & n",
                "c1 ^ c0",
                "~c0",
            ]
        )
        self.agree(
            ["LEFT_SHIFT(c0, n)", "RIGHT_SHIFT(c1, n)", "CHECKSUM(c0, c1, n)", "CHECKSUM(c1)"]
        )
        self.agree(
            [
                "EXP(c2 / 1000)",
                "LOG(c5)",
                "LOG(c5, 3)",
                "LOG10(c5)",
                "POWER(c5, n)",
                "ATAN(c5)",
                "ATN2(c5, n)",
            ],
            is_close,
        )


class Moments(Agreement):
    def fill(self):
        def moment(first, last):
            pick = self.random.randint
            day = f"{pick(first, last):04}-{pick(1, 12):02}-{pick(1, 28):02}"
            time = f"{pick(0, 23)}:{pick(0, 59)}:{pick(0, 59)}.{pick(0, 9999999):07}"
            return f"{day} {time} {self.random.choice('+-')}{pick(0, 13)}:30"

        columns = {}
        for i, kind in enumerate(MOMENTS):
            years = {"smalldatetime": (1900, 2078), "datetime": (1753, 9998)}.get(kind, (2, 9998))
            ends = [
                "2024-01-31 23:59:59.9999999",
                "2024-02-29",
                "1900-01-01",
                "2021-01-03 12:00:29.999",
            ]
            ends += ["0001-01-01", "9999-12-31 23:59:59.9999999", "1582-10-10"] * (years[0] == 2)
            known = ends + [moment(*years) for _ in range(20)]
            self.random.shuffle(known)
            columns[f"c{i}"] = (kind, [f"CAST('{text}' AS datetimeoffset)" for text in known])
        self.table(**columns, n=("int", ["0", "1", "-1", "13", "150", "-100000", "2147483647"]))

    def test_conversions(self):
        self.fill()
        self.agree(
            f"TRY_CAST(c{i} AS {to})"
            for (i, kind), to in itertools.product(
                enumerate(MOMENTS), [*MOMENTS, "varchar(40)", "char(10)"]
            )
            if to != kind and {kind.split("(")[0], to.split("(")[0]} != {"date", "time"}
        )
        styles = [0, 1, 3, 7, 9, 12, 13, 20, 21, 22, 23, 101, 104, 108, 112, 114, 126, 127]
        self.agree(f"CONVERT(varchar(40), c{i}, {style})" for i in (4, 8) for style in styles)
        self.agree(f"CAST(c4 AS {to})" for to in ("int", "float", "decimal(18,6)", "money", "bit"))
        self.agree(["c4 + n", "c4 - c3"])

    def test_text_as_moments(self):
        self.table(s=("varchar(60)", texts(SPELLINGS)))
        self.agree(f"{cast}(s AS {to})" for cast in ("CAST", "TRY_CAST") for to in MOMENTS)
        self.agree(
            f"TRY_CONVERT({to}, s, {style})"
            for to in ("date", "datetime")
            for style in (3, 103, 112, 120)
        )
        self.agree(["ISDATE(s)"])

    def test_functions(self):
        self.fill()
        calls = ["DATEPART(%, #)", "DATEADD(%, n, #)", "DATEDIFF_BIG(%, c3, #)"]
        self.agree(
            call.replace("%", part).replace("#", column)
            for call in calls
            for part in PARTS
            for column in ("c4", "c8")
        )
        self.agree(f"DATETRUNC({part}, c8)" for part in [*PARTS[:6], *PARTS[7:], "iso_week"])
        self.agree(f"DATE_BUCKET({part}, 5, c6)" for part in ("year", "month", "week", "minute"))
        self.agree(
            f"DATEPART({part}, c8)"
            for part in ("iso_week", "nanosecond", "microsecond", "tzoffset")
        )
        self.agree(f"DATENAME({part}, c8)" for part in ("month", "weekday", "tzoffset", "hour"))
        self.agree(
            [
                "DATEADD(month, n, c0)",
                "DATEADD(hour, n, c2)",
                "DATEADD(nanosecond, n, c6)",
                "DATEDIFF(second, c0, c6)",
                "EOMONTH(c0, n)",
            ]
        )
        self.agree(
            [
                "DATEFROMPARTS(2023 + n, n, 29)",
                "TIMEFROMPARTS(n, 1, 2, n, 2)",
                "DATETIMEOFFSETFROMPARTS(2024, 2, n, 0, 0, 0, 5, n, 0, 3)",
            ]
        )
        self.agree(["SWITCHOFFSET(c8, n)", "TODATETIMEOFFSET(c6, n)", "IIF(c7 < c8, 1, 0)"])


class Text(Agreement):
    COLLATIONS = [
        "SQL_Latin1_General_CP1_CI_AS",
        "Latin1_General_CS_AS",
        "Latin1_General_CI_AI",
        "Latin1_General_BIN2",
    ]

    def test_keys(self):
        for kind, collation in itertools.product(("nvarchar", "varchar"), self.COLLATIONS):
            # The rules of a code page have no place here for all other characters.
            last = "\uffff" if kind == "nvarchar" else "ÿ" if "BIN" in collation else "\uff00"
            fits = [word for word in WORDS if max(word, default="") <= last]
            self.table(s=(f"{kind}(20) COLLATE {collation}", texts(fits)))
            with self.subTest(f"{kind} {collation}"):
                self.agree_on_queries(
                    [
                        "SELECT id, DENSE_RANK() OVER (ORDER BY s), MIN(id) OVER (PARTITION"
                        " BY s), IIF(s = 'ABC', 1, 0), "
                        "IIF(s IN ('strasse', 'Zürich'), 1, 0), IIF(s > 'ab-c', 1, 0), "
                        "IIF(s BETWEEN 'école' AND 'Zürich', 1, 0) FROM {t} ORDER BY id"
                    ]
                )

    def test_searches(self):
        for kind, collation in [
            ("nvarchar", self.COLLATIONS[0]),
            ("varchar", self.COLLATIONS[0]),
            ("nvarchar", self.COLLATIONS[2]),
            ("varchar", self.COLLATIONS[3]),
        ]:
            self.table(s=(f"{kind}(20) COLLATE {collation}", texts([*WORDS, "a😀b"])))
            patterns = [
                "ab%",
                "%C",
                "a_c",
                "a_b",
                "%[0-9]%",
                "[a-e]%",
                "%[^a-z]%",
                "%ü%",
                "a[_%]b",
                "%b%c",
                "a[",
                "",
                "%",
            ]
            self.agree(f"IIF(s LIKE '{pattern}', 1, 0)" for pattern in patterns)
            self.agree(f"PATINDEX('{pattern}', s)" for pattern in ("%b%", "%[A-C]", "a%"))
            self.agree(
                [
                    "IIF(s LIKE 'a!%%' ESCAPE '!', 1, 0)",
                    "CHARINDEX('B', s)",
                    "CHARINDEX('r', s, 3)",
                    "REPLACE(s, 'AB', '$1')",
                    "TRIM('aC' FROM s)",
                    "TRANSLATE(s, 'aü', '12')",
                ]
            )

    def test_functions(self):
        counts = ["-1", "0", "1", "2", "3", "100", "9223372036854775807"]
        self.table(
            s=("nvarchar(20)", texts([*WORDS, "a😀b", "😀😀"])),
            n=("bigint", counts),
            k=("int", counts[:-1]),
            v=("varchar(9)", texts(["a", "B", "", "bc ", "é€", "%", "_b"])),
        )
        self.agree(
            listed("""
            LEN(s); DATALENGTH(s); DATALENGTH(v); DATALENGTH(k); LEFT(s, n); RIGHT(s, n);
            SUBSTRING(s, k, n); SUBSTRING(s, 2, 2); LTRIM(s); TRIM(s); UPPER(s); LOWER(s);
            ASCII(s); UNICODE(s); CONCAT(s, k, v); CONCAT_WS(v, s, k); s + v; STUFF(s, k, 2, v);
            REPLICATE(v, k); SPACE(k); REVERSE(s); QUOTENAME(s); CHAR(k + 127); NCHAR(k * 90);
            HASHBYTES('SHA2_256', s); HASHBYTES('MD5', v); CAST(s AS nchar(2));
            CAST(s AS varchar(3)); CAST(v AS binary(3));
            CAST(CAST(s AS varbinary(40)) AS nvarchar(20));
            CONVERT(varchar(9), CAST(s AS varbinary(40)), 1); CHARINDEX(v, 'abC%');
            REPLACE('abcB', v, '-'); IIF('ab' LIKE v + '%', 1, 0); GREATEST(v, 'b');
            PARSENAME(v + '.x.y', k);
            CAST(CAST(HASHBYTES('MD5', s) AS uniqueidentifier) AS char(36));
            TRY_CAST(CONCAT('6F9619FF-8B86-D011-B42D-00C04FC964F', v) AS uniqueidentifier)""")
        )
        self.agree_on_queries(
            [
                "SELECT id, value, ordinal FROM {t} CROSS APPLY STRING_SPLIT(s, 'B', 1) "
                "ORDER BY id, ordinal",
                "SELECT id, value FROM {t} CROSS APPLY GENERATE_SERIES(2, k) WHERE id < 7 "
                "ORDER BY id, value",
            ]
        )

    def test_what_the_tables_do_not_reach_is_refused(self):
        self.table(s=("nvarchar(20)", texts(["e\u0301", "1 Feb 2024 5pm"])))
        self.refuses("DENSE_RANK() OVER (ORDER BY s)", "sorting nvarchar for some values")
        self.refuses("TRY_CAST(s AS date)", "converting nvarchar to date for some values")
        self.refuses("IIF(s > N'Я', 1, 0)", "outside the Latin alphabet")
        self.refuses("SOUNDEX(s)", "SOUNDEX")
