begin = New game
unsaved = What you have done since the last save will be lost.
to-title = Back to the title
invitation = More heroes join with Tab, or Select on a gamepad
speak = { $key }: speak
beaten = The dark closes in. Try again!
ending =
    The beacon burns, and the ships come home.
    Time { $time }, coins { $coins }
slot-auto = Autosave

## Signs

sign-sword = { $sword } swings your sword. Pots may hold coins and hearts.
sign-yard = Some gates open only when no foe is left.
sign-hall = West: pantry and barracks. East: the ferry. The iron key is with the guard.
sign-crates = Push a crate into each hole. If one is stuck, leave the room and come back.
sign-knights = A knight raises his sword before he whirls it. Step back, then strike.
sign-raft = Wait for the raft. Armour does not float.
sign-crystal = The crystal holds the gate shut. A bomb skims over water, and bounces off walls.
sign-king = Beyond the bridge sleeps the Hollow King. Keep clear when he lifts his hammer.

## Finds

found-boots = Swift boots! Everybody walks faster.
found-charm = A hearth charm! Everybody has more hearts.
found-iron_key = The iron key! It opens the hall's east door.
found-gold_key = The gold key! It opens the chapel's north door.
found-bombs = Bombs! { $bomb } puts one down, or throws it as you walk. Try a cracked wall.
found-whetstone = A whetstone! Every sword cuts deeper.
found-tonic = A tonic! Everybody has more hearts.
found-relic = The first warden's chalice! Everybody has more hearts.

## Talks

warden-hello = Warden: At last! The beacon has been dark for nine nights, and the fleet is still at sea.
    .a = We will light it.
    .b = Who put it out?
    .c = Not now.
warden-story = Warden: The Hollow King. He woke, found the fire too bright, and sat down before its door.
    .a = Then he will have to move.
warden-gift = Warden: I am too old for those stairs. Take one of these, whichever suits you.
    .a = The charm: more hearts
    .b = The boots: more speed
warden-farewell = Warden: Go north. And keep your coins, for a pedlar is stuck in the chapel.
    .a = Thank you.
warden-again = Warden: North, and up. I will watch the sky.
    .a = On our way.
pedlar-hello = Pedlar: Customers! I had begun to haggle with the bats. What will it be?
    .a = Whetstone, { $whetstone } coins
    .b = Heart tonic, { $tonic } coins
    .c = Nothing today.
pedlar-poor = Pedlar: That is not enough. Have you looked in the pots?
    .a = We will be back.
pedlar-owned = Pedlar: You have bought my only one.
    .a = So we have.
beacon-cold = One ember still glows under the ash.
    .a = Blow on it.
    .b = Not yet.

## Rooms, by their names in LDtk

summary-Gatehouse = The gatehouse
summary-Yard = The yard
summary-Hall = The hall
summary-Pantry = The pantry
summary-Barracks = The barracks
summary-Ferry = The ferry
summary-Armoury = The armoury
summary-Vault = The vault
summary-Gallery = The gallery
summary-Cistern = The cistern
summary-Chapel = The chapel
summary-Library = The library
summary-Stair = The stair
summary-Bridge = The bridge
summary-Great_hall = The great hall
summary-Beacon = The beacon

## Controls

action-move_x-negative = Left
action-move_x-positive = Right
action-move_y-negative = Up
action-move_y-positive = Down
action-sword = Sword, speak
action-bomb = Bomb
action-follow = Walk to the pointer
action-pause = Menu
action-join = Join
