advice = Press { $fire }. Break the turrets, then the core
keys =
    Arrows: fly    { $fire }: fire    { $bomb }: bomb    { $focus }: slow    { $pause }: menu
    { $rewind }: rewind    { $quick-save }: save    { $quick-load }: load
second-player = { $join }: a second player joins on the left of the keyboard
victory = VICTORY in { $seconds } s
swarmed = SWARMED
again = { $retry } to play again

you = YOU
ship = { $name }  LIVES { $lives }  BOMBS { $bombs }
bullets = { $count } BULLETS

menu = MENU
paused = PAUSED
give-up = Give up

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
