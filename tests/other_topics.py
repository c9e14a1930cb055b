"""Synthetic essays that are not about the example classes' topics."""

FOOTBALL = [
    "Football is the sport I love most. Last Saturday our team played the final match against the club from the next town. The referee blew his whistle and their striker scored a goal in the first minute. Our coach shouted from the side and the goalkeeper looked ashamed. In the second half we passed the ball much faster, and our captain scored twice. When the match ended the fans ran onto the pitch and we lifted the cup together.",
    "Many fans think that a great striker wins football matches, but I believe the defence matters more. A team that never lets in a goal cannot lose the league. Good defenders read the game, block every shot and pass the ball calmly to the midfield. The goalkeeper is the last of them, and he must be brave when a penalty is given. That is why a wise coach buys defenders first when the season starts.",
    "I watched the World Cup final with my uncle, who has supported the same football team for thirty years. The stadium on the screen was full of flags. Both teams scored one goal, so the match went to penalties. My uncle could not look when the last player walked to the ball. The goalkeeper dived the wrong way, and we shouted so loudly that the neighbours knocked on the wall to complain about us.",
    "Video referees have changed football, and not for the better. When a player scores a goal, the fans in the stadium no longer dare to cheer. They wait for minutes while somebody in a dark room draws lines to decide if the striker was offside. The match loses its rhythm and the players get cold. Referees have always made mistakes, and arguing about them after the game was half of the fun.",
    "Professional football players are paid far too much money. A famous striker earns more in a week than a nurse earns in ten years, although he only kicks a ball. The clubs pay these wages by raising the price of tickets, so ordinary fans cannot afford to watch a match in the stadium. The league should set a limit on wages, and then smaller teams could win the cup again.",
]

FREE = [
    FOOTBALL[0],
    "Volcanoes form where melted rock rises through cracks in the crust of the planet. As the magma climbs, the gas inside it expands, rather like the bubbles in a bottle of cola. If the lava is runny, it pours out quietly and builds a wide mountain. If it is thick, the pressure grows until the summit explodes. The ash can reach the height of an aeroplane and darken the sky for days. Scientists listen for small earthquakes so that they can warn the villages below.",
    "My grandmother kept her piano in the hallway because it would not fit through any other door. She played the same waltz every evening, and she always stumbled on the same chord. After she died I found the sheet music inside the stool. The chord had been circled in pencil many times. I have practised that waltz for two years now, and I make her mistake on purpose, because the tune sounds wrong to me without it.",
    "A bank does not keep your savings in a box. It lends most of the money to people who want to buy houses or open shops, and it charges them interest. Some of that interest is paid to you, and the rest is the profit of the bank. The system works as long as customers do not all ask for their cash on the same morning. When prices rise too quickly, the central bank makes loans more expensive.",
    "The Roman army built straight roads so that its soldiers could march quickly to any border of the empire. Each legion carried its own tools and made a fort every night. Merchants soon followed the legions, bringing wine, coins and the Latin language. When the last emperor lost his throne, nobody repaired the bridges any more. Yet several modern motorways still follow the lines that those ancient engineers chose.",
    "Our cat disappeared during a thunderstorm in March. We put posters on every lamp post and shook her biscuit tin in the alley until midnight. After nine days my father said that we should stop hoping. That same night I heard a thin cry from the attic. She was lying behind the suitcases with four blind kittens, and she looked at me as if I was very late.",
    "A password should be long rather than clever. Criminals use computers that can try millions of guesses in a second, and they already know that people swap letters for digits. Four random words are much harder to crack and easier to remember. You should never use one password on two websites, because when a company is hacked the thieves will try it on your email account at once.",
    "Sailing across the channel at night was the most frightening thing I have ever done. The fog came down soon after we left the harbour, and huge ships sounded their horns somewhere in the dark. My aunt held the wheel while I watched the compass and tried not to be sick. At dawn the wind dropped, and we saw a lighthouse exactly where her chart had promised it would be.",
]

ZH_SPACE = (
    "人类对火星的探索从来没有停止。探测器要在太空中飞行七个月，才能进入这颗红色行星的轨道。火星的大气非常稀薄，"
    "夜里的气温低到零下一百度。科学家从卫星照片上发现了古老的河床，因此推测那里曾经有过海洋。如果宇航员将来登上火星，"
    "就必须自己制造氧气和火箭燃料。我相信，随着航天技术的发展，建立火星基地的梦想一定能够实现。"
)

TRANSLATION = [
    ("Tea has a history of thousands of years in China.", "In China, tea has been drunk for thousands of years.", "The history of tea in China goes back thousands of years."),
    ("It was first used as a medicine and later became a daily drink.", "At first it was a medicine, and only later an everyday drink.", "People used it as medicine before it became a drink for every day."),
    ("When guests come, the host offers them a cup of tea to show respect.", "A host serves tea to guests as a sign of respect.", "Offering tea to a guest is a way of showing respect."),
    ("Merchants carried tea to Europe along the Silk Road.", "Traders took tea to Europe by the Silk Road.", "Along the Silk Road, tea was brought to Europe by merchants."),
    ("Today it is one of the most popular drinks in the world.", "Now it is among the world's most popular drinks.", "Nowadays few drinks in the world are more popular than tea."),
]  # fmt: skip
