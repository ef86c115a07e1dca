"""Function words, which are never keywords. Those of other languages are found by their frequency."""

_ENGLISH_STOP_WORDS = """
    about above after again against all almost already also although always among and another any anybody anyone
    anything anyway are around because been before being below between both but can cannot could did does doing done
    during each either else enough even ever every everyone everything few for from get gets getting got had has have
    having hello her here hers hey him his how however into its itself just least less let like many may maybe might
    mine more most much must myself need needs neither never nor not nothing now off okay once only onto other others
    our ours out over own per please quite rather really same shall she should since some somebody someone something
    still such than thank thanks that the their theirs them then there these they this those though through too under
    unless until upon very via want wanted wants was were what whatever whats when where whether which while who whom
    whose why will with within without would yes yet you your yours yourself
    cant didnt doesnt dont havent isnt ive wont
    one two three four five six seven eight nine ten
"""

STOP_WORDS = frozenset(_ENGLISH_STOP_WORDS.split())
