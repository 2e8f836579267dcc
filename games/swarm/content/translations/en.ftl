advice = Press { $fire }. Break the turrets, then the core
keys =
    Arrows: fly    { $fire }: fire    { $bomb }: bomb    { $focus }: slow    { $menu }: menu
    { $rewind }: rewind    { $save }: save    { $load }: load
second-player = { $join }: a second player joins on the left of the keyboard
victory = VICTORY in { $seconds } s
swarmed = SWARMED
again = { $retry } to play again

you = YOU
ship = { $name }  LIVES { $lives }  BOMBS { $bombs }
bullets = { $count } BULLETS

menu = MENU
paused = PAUSED
resume = Go on
give-up = Give up
second-leaves = The second player leaves
quit = Quit

action-move_x-negative = Left
action-move_x-positive = Right
action-move_y-negative = Up
action-move_y-positive = Down
action-fire = Fire
action-bomb = Bomb
action-focus = Fly slowly
action-pause = Menu
action-retry = Play again
action-join = Join
