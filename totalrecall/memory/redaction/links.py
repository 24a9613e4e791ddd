"""The ways in which code, configuration and prose lead from a name to its value, or back."""

import re

_Q = r"""\\?["']"""
_GAP = r"(?:[ \t,+-]|\r?\n|\\n){1,60}+"
_NEXT_LINE = r"[ \t]{0,9}+\r?\n[ \t+]{1,40}+"
_VALUE_FIELD = r"(?:[Pp]arameter|[Ss]ecret[-_]?)?(?:[Vv]alue|default|defaultValue|[Ss]tring|body)"
_OTHER_FIELDS = (
    r"""(?:(?:type|id|class|sensitive|description)[ ]{0,20}+=[ ]?(?:"[^"\n]{0,200}+"|\w{1,20}+)\s{1,40}+){0,4}"""
)

# The name of the group that matched says how much the link proves.
LINK = re.compile(
    rf"""(?P<field>                                                     # the name in one field, the value in another
        (?:{_Q})?(?::|[ ]\{{)?{_GAP}{_OTHER_FIELDS}(?:{_Q})?{_VALUE_FIELD}(?:{_Q})?[ ]{{0,20}}+[:=][ ]{{0,9}}+
      | (?:{_Q})?[ ](?:--type[ ]\w{{1,20}}[ ])?(?:--{_VALUE_FIELD}|-b)[ =]
      | :[ ][|>][+-]?{_NEXT_LINE}
    ) | (?P<element>
        (?:</\w{{1,20}}>\s{{0,60}}+<(?i:value|string)|["'](?:[ ]\w{{1,20}}="[^"\n]{{0,60}}"){{0,3}})?>
        (?:\s{{0,60}}+<value>)?(?:<!\[CDATA\[)?(?=[^<\n]{{1,2000}}+</)
    ) | (?P<argument>
        ["'],[ ]?(?=["'][^"'\n]{{1,200}}+["'][ ]?\))                    # getenv("NAME", "default")
      | (?:["'][)\]])?[ ](?:\|\||\?\?|or|\?:)[ ](?=["'])
      | (?:\.assign|\.equals)?\((?=["'][^\n]{{1,200}}?["'](?:,[ ]?\d+)?\))
      | (?:["']\])?[ ]?[=!]==?[ ]?(?=["'])
    ) | (?P<default>:-(?=[^\s}}]{{1,200}}+\}}))                         # ${{NAME:-default}}
      | (?P<assignment>(?!:[+?]\S{{0,200}}\}})
        (?:{_Q}|\*\*|`)?(?:\[\d{{0,4}})?\]?
        (?::[ ]?[&'\w\[\]|.\ ]{{1,40}}?(?=[ ]=[ ]\w?["'])|[ ]string|[ ]As[ ]String)?  # a type
        [ \t]{{0,40}}+(?:[:?]=|=>|=(?!=(?![^\s=]{{16}}))|:(?!:)(?:\*\*)?)[ \t]{{0,40}}+
        (?:(?<==)\r?\n[ \t+]{{0,40}}+(?=["']))?                         # a literal on the next line
        (?=\S)
    ) | (?P<listed>["'],\s{{1,40}}+(?=["'])|["'],(?=["'])|["']?{_NEXT_LINE}-[ ])
      | (?P<sentence>
        [`*"']{{0,2}}(?:[ ](?:for|of|on|to|in|at)(?:[ ][\w@.'`/-]{{1,40}}+){{1,5}}?)?
        (?:(?:[ ](?:is|was|to|be|will|should|now|set|changed|reset|still|has|been)\b){{1,4}}+:?|:|[ ](?:=|-|—|->|→))
        [ ](?:\*\*)?
    ) | (?P<beside>:?{_NEXT_LINE}|:\r?\n(?:\r?\n)?(?:```\w{{0,9}}\n)?|[`*]{{0,2}}[ ]{{1,40}}+\|[ ]{{1,40}}+|\t)
      | (?P<space>[ ]{{1,40}}+(?!--|-[a-z]\b))""",
    re.ASCII | re.VERBOSE,
)

# These end where the name begins. The value is their last group that matched.
VALUE_BEFORE = re.compile(
    r"""(?: value"?[ ]?[:=][ ]?(?:"([^"\n]++)"|'([^'\n]++)'|(\S++)),?(?:[ ]|\r?\n[ +]++)(?:type="\w++"[ ])?
            "?(?:name|key)"?[ ]?[:=][ ]?["']?
          | ["']([^"'\s]++)["'](?:[ ][=!]==?[ ]|\.equals\()
        )$""",
    re.VERBOSE,
)
SAID_BEFORE = re.compile(r"""(?<!\S)["'`]?(\S+?)["'`]? (?:is|as) (?:the|my|our|your|its)(?: [\w-]+){0,2} $""")
