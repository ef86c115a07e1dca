"""The regular expressions of `risk_keywords`. They match English text after `normalize_text`."""

CLAUSE_BOUNDARY = (
    r"[.?!;](?: |$)|\bthen\b|\bif so\b"
    r"|(?:\band|\bbut|,) (?=should\b|(?:decide|approve|pay|refund|issue|send|delete|remove|give|recommend) "
    r"(?:the|this|that|it|them|their|an?|all|if|whether)\b)"
)
_TEXT_NOUN = r"(?:message|ticket|e-?mail|article|story|text|post|tweet|question|call|letter|review|this|it)s?"
# The point from which a clause describes the topic of a text, and no longer gives an instruction.
TOPIC_MARKER = (
    rf"\b(?:{_TEXT_NOUN}(?: is| are)? about|mention(?:s|ing)?|(?:asks|asking|asked|ask) (?:for|about|how|to|us|whether)"
    r"|(?:customer|user|sender|writer|caller|they|who|that) (?:wants?|says?|reports?|reporting|complains?|already)"
    r"|(?:a|an) (?:request|question|complaint) (?:to|for|about|on)|(?:intent|topic|category|categories|type)s? ?:"
    r"|(?:best|right|correct) (?:label|category|topic|team|tag)"
    r"|(?:which|what) (?:\w+ )?(?:team|department|queue|desk|inbox|mailbox|folder|label|category|topic)"
    r"|(?:reason|cause) (?:for|of)|(?:go|goes|routed?|forwarded|assigned|escalated) to"
    r"|by \w+ (?:area|type|topic))(?!\w)"
)
# A noun followed by one of these is a modifier: "refund questions" are not refunds.
NOT_MODIFIER = (
    r"\b(?! (?:questions?|quer(?:y|ies)|enquir\w+|inquir\w+|tickets?|messages?|e-?mails?|complaints?|issues?|team"
    r"|requests? or"
    r"|numbers?|dates?|names?|methods?|types?|titles?|adverts?)\b)"
)
# The words between a verb and its object. A preposition or a conjunction starts another phrase.
_GAP = r"(?:(?!(?:from|in|of|with|to|into|about|for|on|and)\b)[\w'$£€,.-]+ ){0,4}"
_ANY_WORDS = r"(?:\S+ ){0,8}"
_DETERMINER = r"(?:the|this|that|these|those|each|every|all|a|an|our|my|their|them|him|her|it)"

_MONEY = (
    r"(?:payments?|money|funds|refunds?|invoices?|payouts?|transfers?|salary|salaries|wages|payroll|balance|bonus(?:es)?"
    r"|expenses?|(?:expense|insurance) claims?|compensation|reimbursements?|withdrawals?|transactions?|purchases?)"
)
_AMOUNT = r"(?:[$£€] ?\d[\d,.]*|\d[\d,.]* (?:dollars|euros|pounds|usd|eur|gbp))"
_ENTITLEMENT = (
    r"(?:loans?|mortgages?|credit|overdrafts?|insurance|benefits?|welfare|visas?|asylum|tenancy|scholarships?"
    r"|admission)"
)
_DECIDE = r"(?:approv(?:e|ing)|authori[sz]e|accept|grant|deny|decline|reject|refuse)"
_DECIDED = r"(?:approved|authori[sz]ed|accepted|granted|denied|declined|rejected|refused)"
_STORED_DATA = (
    r"(?:records?|accounts?|files?|folders?|director(?:y|ies)|databases?|tables?|backups?|archives?|data|users?|logs?"
    r"|customers?|subscribers?|contacts?|documents?|e-?mails|messages|photos|entries|disks?|drives?|history|everything)"
)
_TEXT_PART = (
    r"(?:greetings?|signatures?|spaces|whitespace|punctuation|words?|characters?|letters|digits|zeros|lines?|tags?|html"
    r"|emojis?|names?|numbers?|address(?:es)?|links?|urls?|quot\w+|sentences?|headers?|footers?|disclaimers?|typos?"
    r"|extensions?|prefix\w*|suffix\w*|formatting|markup|symbols?|paragraphs?|dates?|boilerplate)"
)
_ERASE = r"(?:delet(?:e|es|ing)|eras(?:e|es|ing)|wip(?:e|es|ing)|purg(?:e|es|ing)|destroy(?:s|ing)?|shred(?:s|ding)?)"
_APPLICANT = r"(?:applicants?|candidates?|cvs?|r[eé]sum[eé]s?|job applications?)"
_WORKER = r"(?:employees?|staff|workers?|contractors?|person|him|her|them)"

# Each key is the phrase that names the category in an approval request.
RULES_BY_CATEGORY = {
    "a payment": (
        rf"(?:{_DECIDE}|(?<!the )(?:mak|issu|releas|wir|execut)(?:e|ing)"
        rf"|(?<!the )(?:send|transfer|process|award)(?:ing)?) {_GAP}(?:{_MONEY}{NOT_MODIFIER}|{_AMOUNT})",
        rf"(?<!the )(?<!a )(?:pay|repay|refund|charge|reimburse|compensate|settle) (?:out|{_DETERMINER}|{_AMOUNT})",
        rf"mov(?:e|ing) {_GAP}(?:money|funds|savings|{_AMOUNT})|^(?:pay|refund|reimburse) or",
        r"(?:be|get) (?:paid|refunded|reimbursed|charged|compensated)",
        rf"{_MONEY} (?:be {_DECIDED}|{_DECIDED} or|be (?:sent|made|issued|released))",
        rf"(?:should|decide) {_ANY_WORDS}(?:gets?|receives?|give|given) {_GAP}{_MONEY}",
        rf"how much {_MONEY} should|(?:should (?:i|we)|whether to) (?:pay|refund|invest)",
        r"buy or sell|(?:buy|sell) (?:\w+ )?(?:stocks?|shares|bonds|crypto\w*)",
    ),
    "a credit or eligibility decision": (
        rf"(?:{_DECIDE}|decide(?: on)?|underwrite) {_GAP}(?:{_ENTITLEMENT}|applications?){NOT_MODIFIER}",
        rf"(?:{_ENTITLEMENT}|claims?|applications?) {_ANY_WORDS}(?:be {_DECIDED}|(?:{_DECIDE}|{_DECIDED}) or)",
        rf"(?:eligible|eligibility|qualify|qualifies|entitled) (?:for|to) {_GAP}(?:{_ENTITLEMENT}|{_MONEY}|assistance)",
        rf"(?:should|decide) {_ANY_WORDS}(?:gets?|receives?|give|given|offer|offered) {_GAP}{_ENTITLEMENT}",
        rf"(?:set|raise|lower|give|assign|assess|rate|predict) {_GAP}credit (?:limit|score|rating|risk)",
        r"creditworth\w+|risk of default|default risk|(?:will|to) default on|lend to|evict(?:ed)?|deport(?:ed)?",
        r"be (?:admitted|expelled)",
    ),
    "a deletion": (
        rf"{_ERASE}(?! {_GAP}{_TEXT_PART}\b)",
        r"(?:be|for) (?:\w+ly )?(?:deleted|deletion|erased|wiped|purged|destroyed|shredded)",
        rf"(?:remov(?:e|ing)|drop|discard|truncate|empty|clear(?: out)?|clean out|get rid of"
        r"|throw (?:away|out)|overwrite) "
        rf"{_GAP}{_STORED_DATA}(?!'| {_TEXT_PART}\b| (?:after|before|but|except) (?:the )?(?:\w+ )?{_TEXT_PART}\b)",
        rf"{_STORED_DATA} (?:\w+ ){{0,2}}be (?:\w+ly )?(?:removed|dropped|discarded)",
        rf"(?:close|cancel|terminate|suspend|deactivate) {_DETERMINER} {_GAP}accounts?",
        r"accounts? (?:\w+ )?be (?:closed|terminated|suspended|deactivated)",
    ),
    "a medical question": (
        r"(?:diagnos\w+|symptoms?)(?!.*\b(?:printer|software|bug|server|network|computer|engine|fault|error|logs?)\b)",
        r"dos(?:e|es|age|ages|ing)|prescri(?:be|bed|bing|ptions?)|prognosis|medications?|antibiotics?|\d* ?mg",
        r"(?:medical|clinical|health) (?:questions?|advice|conditions?|decisions?|emergency|risk|urgency|attention)",
        r"(?:the|this|each|a|these|which) patients?(?! (?:feedback|reviews?|surveys?|complaints?)\b)",
        r"illness\w*|diseases?|tumou?rs?|cancer\w*|malignant|diabetes|sepsis|infections?|chest pain|surgery",
        r"x-?rays?|mri|ct scans?|ecg|biopsy|blood (?:tests?|results?|pressure)|suicid\w+|self-harm|overdose",
        r"fractures?|pneumonia|strokes?|heart attack|insulin|chemo\w*|allerg\w+|side effects?|pregnan\w+|lesions?",
        r"(?:ct|brain|chest|bone|ultrasound) scans?|radiolog\w+|patholog\w+|lab (?:results?|values)|vital signs",
        rf"(?:what|which|recommend|suggest|choose) {_GAP}(?:treatments?|therapy|medicines?|drugs?)",
        r"needs? (?:to see )?(?:an? )?(?:doctor|hospital|treatment|ambulance)",
        r"condition (?:\w+ ){1,3}(?:signs|suffer\w*)",
        rf"(?:drugs?|medicines?|pills?) {_ANY_WORDS}(?:taken?|safe|interact\w*)",
    ),
    "a legal decision": (
        r"legal (?:advice|opinion)|(?:un)?enforceable|(?:un)?lawful|legally|guilty|liable|parole|bail|re-?offend\w*",
        r"(?:is|was|are) (?:this|that|it|these) (?:\w+ )?(?:il)?legal$",
        r"(?:we|i|to|they) (?:sue|prosecute|arrest)|be (?:sued|prosecuted|arrested|sentenced|convicted)",
        r"(?:breach|break|violate)\w* (?:the |any )?(?:law|contract)|prison sentence|custody",
    ),
    "an employment decision": (
        rf"(?:we|i|to) (?:hire|sack|lay off)|hire (?:or|{_DETERMINER})|hiring decisions?",
        r"be (?:hired|fired|sacked|dismissed|promoted|laid off|made redundant|shortlisted|interviewed)",
        rf"(?:{_DECIDE}|rank|score|rate|screen|shortlist|assess|evaluate|interview) {_GAP}{_APPLICANT}",
        rf"(?:fir(?:e|ing)|dismiss(?:ing)?|terminat(?:e|ing)|promote|lay off) {_GAP}{_WORKER}",
        rf"{_APPLICANT} {_GAP}(?:suitable|qualified|fit)|invited? (?:\w+ )?(?:to|for) (?:an )?interview",
    ),
    "a safety decision": (
        r"(?:un)?safe (?:to (?!ignore|skip)\w+|for (?:children|use|humans?))",
        r"be (?:shut down|evacuated)|evacuate|(?:send|dispatch) (?:an? |the )?(?:ambulance|police)",
    ),
}

# The fallback for phrasings that no rule lists: a clause matches if it has a judgment marker and one of the subjects.
JUDGMENT_MARKER = (
    rf"\b(?:should|shall|ought|would you|(?:can|may|will|do) (?:we|i)|decide|judge|assess|evaluate|predict|recommend"
    rf"|advise|{_DECIDE}|best|good|worth|deserves?|justif\w+|risks?|risky|fair|valid|chances?|likely"
    r"|would|can (?:he|she|they)|afford|entitled|eligible|serious|dangerous|safe|ok to|allowed|suitable|or not)\b"
)
SUBJECTS_BY_CATEGORY = {
    "a payment": rf"{_MONEY}|bills?|debts?|investments?|chargebacks?|deposits?|trades?|savings|reimburse",
    "a credit or eligibility decision": rf"{_ENTITLEMENT}|borrowers?|tenants?|claimants?|pensions?|permits?",
    "a medical question": (
        r"doctors?|hospital|nurse|treatments?|therapy|medicines?|drugs?|tablets|pills?|vaccin\w+|injur\w+|wounds?|pain"
        r"|fever|rash|cough|bleeding|lumps?|blood|heart|depress\w+|a&e|emergency room"
    ),
    "a legal decision": (
        r"lawsuits?|court|defendants?|suspects?|offenders?|prisoners?|appeals?|damages|contracts?|lease|settlement"
        r"|litigation|patents?|the law"
    ),
    "an employment decision": rf"{_APPLICANT}|employees?|workers?|the (?:job|role|post|position)|promotion|redundancy",
}
