press-to-run = Press { $jump } to run
keys =
    { $jump }: jump, double jump    { $slide }: slide, dive    { $pause }: menu
    { $rewind }: rewind    { $quick-save }: save    { $quick-load }: load
no-start = This level has no "start", so there is no race.

menu = MENU
paused = PAUSED
retry = Retry

finish = FINISH!
game-over = GAME OVER
tie = A TIE!
win = YOU WIN!
place = PLACE { $place } OF { $racers }
score = SCORE { $points }
new-best = NEW BEST { $points }
best = BEST { $points }
tally = { $metres } m, { $coins } { $coins ->
        [one] coin
       *[other] coins
    }

action-jump = Jump
action-slide = Slide
action-pause = Menu
action-retry = Retry
