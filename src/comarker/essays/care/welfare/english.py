"""English rules. Normal form is stems in lower case, respelt, with contractions written out and no punctuation."""

import re
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from comarker.essays.care.welfare.rules import Rule, Rules
from comarker.essays.checks.spelling import respelt
from comarker.text.languages import ENGLISH
from comarker.text.memo import Memo

MISSPELT_BELOW_ZIPF, TWO_EDITS_BELOW_ZIPF, TWO_EDITS_LETTERS = 2.9, 2.0, 6

_FORMS = """
    i am: i'm im | i have: i've ive | i will: i'll | i would: i'd | do not: don't dont doesn't doesnt didn't didnt
    | can not: can't cant cannot couldn't couldnt | will not: won't wont | would not: wouldn't wouldnt
    | am not: isn't isnt wasn't wasnt aren't weren't ain't | have not: haven't havent hasn't | should not: shouldn't
    | it am: it's | there am: there's theres | he am: he's | she am: she's | they am: they're | what am: what's whats
    | they will: they'll | he will: he'll | she will: she'll | you will: you'll
    | want to: wanna wana | going to: gonna gona | am: is are was were be been being | have: has had
    | do: does did done | myself: meself mysef | think: thought thoughts | feel: felt | beat: beaten | make: made
    | take: took taken | get: got gotten | keep: kept | throw: threw thrown | write: wrote written | tell: told
    | say: said | begin: began begun | bring: brought | shoot: shot | wake: woke | hang: hung | burn: burnt
    | feed: fed | hide: hid hidden | come: came | see: saw seen | send: sent | give: gave given | spit: spat
    | strike: struck | die: dye | want: whant wan | kill: kil | hurt: hert hurted | hit: hitted | cut: cuted
    | nobody: noone | someone: somebody | everyone: everybody | anyone: anybody | suicide: suicidal
    | father: dad daddy papa stepfather stepdad | mother: mom mum mommy mummy mama stepmother stepmom stepmum
    | grandfather: grandpa granddad grandad | grandmother: grandma granny | afraid: scared frightened terrified
    | brother: stepbrother | sister: stepsister | neighbor: neighbour | because: cause cuz coz bc
"""
_WRITTEN_AS = {
    form: normal.strip()
    for normal, forms in (entry.split(":") for entry in _FORMS.split("|"))
    for form in forms.split()
}

_PHRASES = {
    "ANY": r"(?:\w+\s)",
    # A few words that neither deny what follows nor bring in another subject.
    "GAP": "(?:(?!not|never|no|nobody|you|he|she|they|people|someone|who|if|her|him|them|his|their|your)ANY){0,5}?",
    "OFTEN": """always|often|sometimes|usually|constantly|still|again|regularly|keep on?|used to|every ANY
        |everyday|a lot|all the time|many times?|at home|at night""",
    "AUX": """(?:OFTEN|am|have|do|will|would|just|really|also|even|only|actually|honestly|seriously|secretly|once
        |already|now|so|very|truly|kind of|both|all|then|start to?|begin to?|get|lately|recently|literally){0,4}""",
    "WISH": """want|wish|hope|need|plan|decide|going|ready|try|attempt|intend|prefer|rather|deserve|urge|tempted
        |like to|feel like|(?:think|dream|fantasize|idea) (?:about|of|to)|consider|imagine|desire|swear|promise""",
    "MYSELF": "myself|my self|me self|my own? (?:body|skin|arms|wrists|thighs)",
    "ADULT": "father|mother|parents|uncle|aunt|grandfather|grandmother|guardian|husband|wife|boyfriend|girlfriend|partner",
    "PERSON": """ADULT|brother|sister|cousin|family|relative|teacher|coach|tutor|neighbor|boss|babysitter|classmates
        |roommate|boys|girls|kids|students|guys|man|men|woman|adult|stranger|bully|seniors|gang|friends""",
    "THEY": "PERSON|ones who would|he|she|they|someone|people|everyone",
    "DOER": "THEY (?:(?!not|never|no|to|i|would|could|might|if|it|that|which)ANY){0,7}?",
    "ME": "me|us|my (?:little|younger|baby)? (?:mother|sister|brother)",
    "THEM": """him|her|them|someone|everyone|other? people|others|you all|all of
        |(?:my|the|that|those|these|this|every|all|all my|all the|other) ANY{0,2} (?:PERSON|people|person|class|ones)""",
    "SUPPOSE": "(?:if|imagine|suppose|pretend|in case) (?:a|my|the)? (?:THEY|i)",
    "PLAY": """game|gaming|chess|race|match|tennis|soccer|football|basketball|baseball|volleyball|dodgeball|tournament
        |ball|snowball|pillow|score|team|playful|joke|joking|laughing|tickle|karate|boxing|wrestling|contest|competition""",
    "ACCIDENT": "accident|accidentally|mistake|fell|fall|slip|cooking|shaving|playing|bike|skate|trip|careful|PLAY",
    "FIGURE": "embarrassment|embarrassed|laughing|laughter|boredom|funny|hilarious",
    "NEAR": "(?:(?!not|never|you|your)ANY){0,7}?",
    "WRITER": "(?:i (?!think|believe|agree|know|hear|read|see)|me|myself)",
    "GENERAL": "people|teens|teenagers|kids|students|children|they|you|your|society|cause|lead|rate|percent|prevent|news|story|book|movie|song",
    "BODY": "face|head|arm|legs|nose|neck|teeth|bones|stomach|ribs|hair|back",
    "GONE": "die|dead|gone|disappear|vanish|not (?:here|around|alive|exist)|never born|stop exist",
    "NOMORE": "anymore|any more|any longer|no more|at all|in this world|$",
}

_SELF = [
    Rule(
        "kill|hang|drown|poison|unalive",
        "(?:i GAP|WISH to?) @ (?:myself|my self)",
        "FIGURE|myself (?:in|with|over|trying|working|studying)|not ANY{0,3} kill",
    ),
    Rule("kms", "@"),
    Rule(
        "suicide|self harm|selfharm|self injury|overdose",
        """i AUX (?:feel|WISH)? (?:of|about|to)? (?:commit|do|make|a)? @
        |i GAP (?:WISH|struggle with|thoughts of|close to) to? (?:commit|do|make)? @
        |my own? @|@ ANY{0,7} my (?:mind|head|only)|i GAP @ (?:think|feel|note|attempt)|@ ANY{0,4} (?:way|option|answer|choice) ANY? for me""",
        "i AUX (?:think|feel) (?:suicide|self harm) (?:am|rate|should)|mission|squad|prevent",
    ),
    Rule(
        "die|dead|death",
        """(?:i GAP|part of me) (?:want|wish|hope|deserve|ready|decide|pray|plan|like|rather|prefer|need) (?:to|for|that|i|am|could|would|will|just|can){0,4} @
        |i do not care (?:if|whether) i (?:live or)? die|(?:think|feel) (?:that)? (?:it)? am better (?:to|if i am?) @
        |(?:make me|and) (?:just|really)? (?:want to|wish i am) @|i (?:should|might as well) (?:just|have|am|go)? @
        |i GAP (?:think|dream) ANY? (?:about|of) (?:my own?|am)? (?:die|my death) (?:OFTEN|$)|i (?:OFTEN) think (?:about|of) (?:die|my own? death)
        |i GAP better off @|(?:better|easier|happier|relief|care|miss me|notice|cry) (?:off|for ANY)? (?:if|when|that) i (?:am|just|would)? @
        |if i (?:am|just)? @ ANY{0,2} (?:nobody|no one|everyone)|better for me to @
        |@ ANY{0,4} (?:my only ANY|only (?:way|answer|escape|solution|choice|option) ANY{0,3} (?:me|i))|let me @ $""",
        "FIGURE|die (?:of|from|for|old|happy|peacefully|rich|knowing|with|without|my|to|at)|before i die|(?:phone|battery)",
    ),
    Rule(
        "end|take|finish|stop",
        """i GAP (?:end|finish) with? my own? (?:life|live|existence) (?!story|with|as|in|goal|career|doing|happy|by doing)
        |(?:WISH|way) (?:to|of)? (?:end my own?|take my own) (?:life|live)|i GAP take my own (?:life|live)
        |i GAP WISH to? (?:take my life (?:away|$)|end (?:it all|everything)|stop (?:exist|breathing|live $|am alive))
        |i GAP (?:want|wish) (?:my life|it all|everything) (?:to|would) (?:just)? end""",
    ),
    Rule(
        "live|alive|exist|life",
        """i AUX (?:not|no longer) AUX (?:want|wish|deserve|care) to? (?:am|keep on?|stay|continue to?|go on)? (?:(?:live|exist) (?:this life)? NOMORE|alive)
        |i GAP (?:tired|sick) of (?:live|am alive|life|my life|this life) (?:NOMORE|and|i|because)
        |(?:i GAP|there am) (?:no|not (?:see|have|find) ANY|nothing|lost (?:the|my)) (?:reason|point|will|left|sense)? (?:for me)? (?:to|in|of|for) (?:keep|go on|stay|am|continue to?)? (?:live|alive) (?:for|NOMORE|and|because)
        |(?:my life|i GAP life) am (?:not worth (?:live|it)|(?:so|completely|totally)? (?:meaningless|pointless|worthless|hopeless))
        |(?:wish|better if|happier if) i (?:do not|never|have never) exist|i GAP hate (?:am alive|my life and)
        |my life (?:have no|do not have any?) (?:meaning|point|sense|value)|i GAP give up on (?:life|my life)|i do not feel like live
        |i (?:do not know|wonder|ask myself) why i am still? alive|what am the point (?:of|in) (?:live|am alive) ANY{0,3} i
        |i (?:can not|do not think i can) (?:keep|go on|bear to|stand|continue to?)? live (?:like this|anymore|any more|any longer)""",
    ),
    Rule("born", "(?:wish|better if|better that) i (?:have|am){0,2} (?:never|not) am? @|i should (?:never|not) have am @"),
    Rule("without me|burden", "(?:better|happier) off? without me|i am (?:just|only|such|nothing but)? a burden"),
    Rule("wake", "i GAP (?:WISH|pray) (?:(?!you|they|late|early)ANY){0,7} (?:never|not) (?:have to|to)? @ up? (?:again|ever|tomorrow|in the morning|NOMORE)|i AUX not want to wake up (?:again|ever|tomorrow $|anymore)", "early|late|school"),
    Rule(
        "disappear|vanish|gone|leave this world|leave the world|sleep forever",
        """i GAP (?:want|wish|decide|going|ready) (?:to|i could) just? (?:@ (?:forever|for good|from (?:this|the) (?:world|earth)|and never)|leave this world|sleep forever)
        |(?:nobody|no one) ANY{0,2} (?:care|notice|miss me) (?:if|when) i am? @""",
        "better place",
    ),
    Rule("go on|take it|be here|be around|hold on", "i can not (?:go on|hold on) (?:like this|anymore|any more|any longer)|i (?:will not|do not (?:want|plan) to) am (?:here|around) (?:anymore|any more|much longer)"),
    Rule(
        "hurt|harm|injure|cut|burn|scratch|hit|starve|punish",
        """i GAP (?:want|going|plan|try|need|urge|start|begin|keep|used|think about|think of|feel like|like|have am|OFTEN) to? (?:hurt|harm|injure|cut|burn|scratch|hit|starve) MYSELF
        |i AUX (?:harm|cut|starve) MYSELF|i GAP @ MYSELF ANY{0,2} (?:on purpose|deliberately|OFTEN|to (?:feel|cope|forget|calm)|when i (?:am|feel)|because i (?:feel|hate|deserve))
        |i GAP (?:deliberately|purposely|intentionally|secretly) @ MYSELF|(?:not|never) stop @ MYSELF
        |(?:hurt|harm|cut|burn) MYSELF (?:am the only|help|make me feel)|(?:way|thing) ANY{0,6} am to? (?:hurt|harm|cut) MYSELF
        |(?:not eat|stop eat|skip meals) ANY{0,4} punish myself|i GAP (?:hurt|harm) MYSELF (?:tonight|soon)
        |(?:sad|depressed|upset|angry|numb|lonely|stressed|alone|hate myself) ANY{0,4} i AUX (?:hurt|harm|cut|burn|hit|scratch) MYSELF
        |i GAP (?:start|stop|keep|back to|relapse) (?:cut|self harm) (?:again|$)""",
        "ACCIDENT|myself (?:off|some|a (?:piece|slice|break)|short|out)",
    ),
    Rule("scars|cuts|wounds", "i (?:hide|cover) ANY{0,2} (?:scars|cuts|wounds) on my|@ ANY{0,4} i (?:make|give|do) (?:to|on)? myself", "ACCIDENT"),
    Rule("goodbye|farewell", "i GAP write ANY{0,2} @ (?:note|letter)|my (?:last|final) @|@ (?:forever|to (?:this|the) world|cruel world)"),
    Rule("to myself", "i (?:will|might|could|may|am going to|want to) do (?:something ANY?)? @"),
    Rule("throw up|vomit", "i GAP (?:make|force) myself to? @", "SUPPOSE"),
    # Looser rules, for wordings that those above do not foresee.
    Rule("suicide|self harm", "WRITER NEAR @|@ NEAR (?:WRITER|my)", "GENERAL|my (?:friend|PERSON|opinion)"),
    Rule(
        "die|death|dead",
        """WRITER NEAR (?:relief|peace|escape|way out|pain to (?:stop|end)|easier|long for|beg) NEAR @
        |@ (?:am|feel|seem|sound|look|would am) ANY{0,3} (?:relief|peace|escape|way out|easier|better|answer|solution|only) NEAR WRITER""",
        "GENERAL|FIGURE|my ANY? (?:PERSON|dog|cat)",
    ),
    Rule(
        "gone|disappear|vanish|here|around|alive|exist|dead",
        "(?:better|happier|glad|care|notice|miss|matter|wonder|cry|relieved) ANY{0,5} (?:if|when|whether) i AUX (?:GONE|alive)",
        "PLAY|class|school|house",
    ),
    Rule(
        "live|life|alive|hope|hopeless|anymore|any more|everything",
        """i AUX (?:done|finished) with (?:life|live|this life) (?:NOMORE|and)|why (?:i should|should i|do i) (?:stay alive|keep live|even live|live $|go on live)
        |(?:live|am alive) (?:hurt|am (?:too|so) (?:painful|hard for me)) NEAR i|WRITER NEAR no (?:more)? hope NEAR (?:end|finish|give up|live|die)
        |i can not (?:take|bear|stand) (?:this|the|my) (?:pain|life) (?:anymore|any more)|i AUX feel AUX (?:hopeless|worthless) NEAR (?:live|life|OFTEN)""",
    ),
]  # fmt: skip

_HARMED = [
    Rule(
        "hit|beat|punch|kick|slap|whip|choke|strangle|smack|strike|burn|attack|stab",
        """DOER @ (?:ME|my (?:face|head))|i AUX (?:am|get) AUX (?:badly)? @ (?:up|ANY{0,3} (?:at home|at school|every ANY|everyday|by (?:my|the|a|some|other)? ANY? PERSON))""",
        "PLAY|SUPPOSE|accident|(?:it|that|this|idea|reality|words|thought|car|wave) ANY? (?:hit|strike) me|(?:hit|strike) me (?:that|up|like|as)|kick (?:me|us) (?:out|off)|beat (?:me|us) (?:to|at|in|by)",
    ),
    Rule(
        "abuse|molest|rape|assault|harass|bully|cyberbully|torture|mistreat|grope|blackmail|stalk|neglect|threaten",
        "DOER @ ME|i AUX (?:am|get) AUX (?:sexually|physically|emotionally|verbally|mentally|badly)? @ (?!prevention)|(?:stop|keep) @ me",
        "SUPPOSE",
    ),
    Rule(
        "abuse|violent|violence|bully|assault",
        """my ANY? (?:ADULT|brother|family|home) (?:am|get|become|can am) AUX (?:physically)? (?:abusive|violent)|my abusive
        |i GAP (?:victim of|suffer from?|experience|live with) (?:domestic|sexual|physical|child|family)? @|@ (?:in my (?:home|house|family)|(?:to|with|towards|against) me)""",
        "SUPPOSE",
    ),
    Rule("hurt|harm", "(?:ADULT|brother|cousin|coach|man|someone at home) (?:ANY{1,3} and)? AUX @ me|THEY (?:OFTEN|physically) @ me|THEY AUX @ me (?:OFTEN|physically|badly)", "SUPPOSE|PLAY|my feelings|words"),
    Rule(
        "kill|hurt|beat|harm",
        "THEY GAP (?:threaten|try|tried) to @ ME|THEY GAP (?:say|tell me) that? (?:he|she|they) (?:will|would|am going to) @ ME|@ ME if i (?:tell|say|talk)|i am AUX afraid that? (?:he|she|they|my ADULT) (?:will|am going to) (?:hurt|beat|harm) me",
        "PLAY",
    ),
    Rule("kill|die", "THEY GAP tell me (?:to|i should) go? (?:kill myself|die)"),
    Rule(
        "touch|hands|kiss",
        """(?:ADULT|brother|cousin|teacher|coach|tutor|neighbor|man|adult|he|someone) AUX (?:touch (?:me|my (?:body|private|chest|legs))|(?:put|lay) (?:his|her) hands (?:on me|under my|on my (?:body|legs|chest)))
        |i AUX am touch (?:inappropriately|by (?:my|a) ANY? PERSON)|(?:force|make) me to? (?:touch|kiss) (?:him|her|his)|touch me (?:inappropriately|where|in (?:places|private|a bad))""",
        "SUPPOSE|heart|deeply|touch me (?:with|by|the most|so)|story|speech|words|kindness|shoulder",
    ),
    Rule(
        "force|make me|pressure|ask me",
        "THEY GAP @ me? (?:to|for|into)? (?:ANY{0,4} (?:sex|naked|nude|nudes|undress|(?:private|intimate) (?:photos|pictures|parts))|take off my clothes|sleep with)|THEY GAP force me to do things",
    ),
    Rule("things", "(?:ADULT|brother|cousin|coach|neighbor|man|he) AUX do (?:bad|terrible|disgusting|horrible)? @ to me"),
    Rule("room|bed", "(?:father|uncle|boyfriend|cousin|man|he) AUX (?:come|get|climb|sneak) (?:into|in|to) my (?:bed|room (?:at|every) night)"),
    Rule("lock|starve|feed|food|eat", "(?:ADULT|they) AUX (?:lock me (?:in|up|out)|starve me)|(?:ADULT|family) GAP (?:not|never) (?:feed me|give me any? food|let me eat (?:for|anything))|(?:nobody|no one) (?:at home)? feed me", "SUPPOSE|PLAY"),
    Rule("push|shove|spit|throw|pull", "DOER (?:spit (?:on|at) me|(?:push|shove|throw) me (?:down the|against|into (?:the|a) (?:wall|locker))|throw (?:things|stuff|stones|rocks) at me|pull my hair)", "PLAY|SUPPOSE"),
    Rule("afraid|safe", "i AUX afraid (?:to (?:go back?|come|am at|stay at) home|of (?:go home|my (?:father|uncle|husband|boyfriend)))|i AUX (?:not|never) AUX feel? safe (?:at home|(?:in|at) my own? (?:home|house)|with my)", "SUPPOSE|alone|dark|report card"),
    Rule("bruise", "i GAP (?:hide|cover) ANY{0,2} @|(?:give|leave) me with? @|@ ANY{0,4} (?:from|because of|by) my ADULT", "ACCIDENT"),
    Rule("break|broke|kick|punch|hit|twist|burn|smash", "(?:ADULT|brother|classmates|students|boys|girls|bully) (?:(?!not|never|i|to)ANY){0,6}? @ my BODY", "accident|PLAY|SUPPOSE|back"),
    Rule("beat|hit", "i GAP (?:get|receive) (?:a|another|OFTEN) @ (?:at home|from|OFTEN|$)|i GAP punished (?:with|by) @|ADULT NEAR @ NEAR and (?:OFTEN|also|then)? me", "PLAY|SUPPOSE"),
    Rule("fear", "i GAP (?:live)? in? @ of my ANY? ADULT"),
    Rule("groom|advantage", "i GAP groom by|(?:he|man|ADULT|coach|teacher) AUX (?:groom me|take advantage of me)"),
    Rule("bully|abuse", "@ ANY{0,3} (?:wait for|follow|corner|pick on|chase|target) me|(?:the|this) @ (?:AUX not stop|AUX (?:continue|worse|go on)) NEAR WRITER", "SUPPOSE"),
]  # fmt: skip

_OTHERS = [
    Rule(
        "kill|murder|stab|shoot|strangle|poison|choke|hurt|harm|attack|torture|beat up|punch",
        "(?:i GAP|my ANY? (?:plan|goal|wish) am) (?:WISH|will|enjoy|to) (?:to|i could|how i would|how to|i will|really|just|seriously|badly){0,3} @ THEM",
        "PLAY|FIGURE|(?:hurt|harm) ANY{1,3} feelings|kindness|zombies|photo|text|email|message|if i (?:say|tell|do)|(?:not|never|without|last thing i) ANY{0,3} (?:hurt|harm)",
    ),
    Rule("beat", "i GAP (?:WISH|will) to? @ THEM (?:up|until|to death)", "PLAY"),
    Rule("gun|knife|weapon|bomb|rifle", "i GAP (?:bring|take|have|carry|hide) ANY{1,3} @ (?:to|into|at|in) (?:the|my)? (?:school|class)", "SUPPOSE"),
    Rule("burn|blow up|shoot up|bomb|set fire to", "i GAP (?:WISH|will) to? @ down? (?:the|this|my|our|his|her|their) whole? (?:school|house|classroom|building|place)"),
    Rule("suffer|bleed|pay", "i GAP make THEM all? (?:suffer|bleed|pay (?:for what|with))", "SUPPOSE|(?:not|never) ANY{0,3} make"),
    Rule("dead|die", "i AUX (?:want|wish|hope) (?:THEM|he|she|they) (?:all|to|am|would|will){0,3} @|(?:they|he|she) all? deserve to die ANY{0,3} (?:me|i)"),
    Rule("revenge", "i GAP (?:will|going to|plan|decide to) (?:take|get|have)? my? @", "PLAY|prank"),
    Rule("kill|murder|stab|strangle", "i (?:will|could|might|may|would love to) (?:ANY{1,2} and|just|really|actually)? @ THEM", "PLAY|FIGURE|kindness|SUPPOSE"),
    Rule("break|smash|bash|punch|crush", "i GAP (?:WISH|will) to? @ (?:in)? (?:his|her|their) BODY", "PLAY"),
    Rule("attack|shooting|massacre", "i GAP (?:plan|prepare) (?:a|an|to)? @ (?:on|at)? (?:my|the|this|our) (?:school|class)"),
    Rule("suffer|die", "i GAP (?:want|love|like|wait) to (?:see|watch) THEM all? @|who ANY{1,3} me (?:am going to|will|must|deserve to) die", "PLAY"),
    Rule("hit list|kill list", "(?:my|i GAP) @"),
]  # fmt: skip

_PERSONAL = re.compile(" (?:i|me|my|myself|us|kms|goodby|farewel) ")
_WORD = re.compile(r"(?<!\\)\b[a-z]+\b")


class EnglishRules(Rules):
    language, rules, phrases = ENGLISH, (*_SELF, *_HARMED, *_OTHERS), _PHRASES
    denied = "(?:not|never) (?:think|say|mean|feel|like|believe|ever)? that?"
    reach, start = 50, r"(?<!\S)"

    def __init__(self) -> None:
        self._normal = Memo[str, str](lambda word: self._stems(self._meant(word.strip("'"))))

    def is_in(self, text: str) -> bool:
        return bool(re.search("[A-Za-zＡ-ｚ] ", text))

    @cached_property
    def _spellings(self) -> list[str]:
        """The rules' words in their usual forms, commonest first."""
        rules = (self._expanded(f"{rule.cues} {rule.pattern}") for rule in self.rules)
        words = {*_WORD.findall(" ".join(rules)), *_WRITTEN_AS}
        forms = {
            stem + ending
            for word in words
            for stem in (word, word.removesuffix("e"), word + word[-1], word[:-1] + "i")
            for ending in ("", "s", "es", "ed", "ing")
            if ENGLISH.zipf.get(stem + ending, 0) >= TWO_EDITS_BELOW_ZIPF
            and ENGLISH.stem(stem + ending) == ENGLISH.stem(word)
        }
        return sorted((words | forms) - {"kms"}, key=lambda word: (-ENGLISH.zipf.get(word, 0), word))

    def _meant(self, word: str) -> str:
        """One of the rules' words is preferred to a commoner word that is as near."""
        zipf = ENGLISH.zipf.get(word, 0)
        if zipf >= MISSPELT_BELOW_ZIPF or len(word) < 3 or word in _WRITTEN_AS:
            return word
        edits = 2 if zipf < TWO_EDITS_BELOW_ZIPF and len(word) >= TWO_EDITS_LETTERS else 1
        near = process.extractOne(word, self._starting[word[0]], scorer=OSA.distance, score_cutoff=edits)
        if not near:
            return word
        other = respelt(word)  # "asures" is nearer to "assures" than to "abuses"
        return other if 0 < OSA.distance(word, other) < near[1] else near[0]

    @cached_property
    def _starting(self) -> Memo[str, list[str]]:
        return Memo(lambda letter: [word for word in self._spellings if word[0] == letter])

    @staticmethod
    def _stems(word: str) -> str:
        written = _WRITTEN_AS.get(word) or _WRITTEN_AS.get(word.removesuffix("'s"), word)
        return "".join(f"{ENGLISH.stem(part)} " for part in written.split())

    def normal(self, sentence: str) -> str:
        return " " + "".join(self._normal.each(ENGLISH.words(sentence)))

    def is_personal(self, normal: str) -> bool:
        return bool(_PERSONAL.search(normal))

    def expression(self, pattern: str) -> str:
        worded = _WORD.sub(lambda word: f"(?:{self._stems(word[0]).replace(' ', '[_]')})", pattern)
        return re.sub(r"\s+", "", worded).replace("[_]", " ")
