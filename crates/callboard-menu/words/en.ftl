### The words of the ready screens. To change or translate one, give the game a message with its id.

## Every screen

callboard-back = Back
callboard-on = On
callboard-off = Off
callboard-spelling = Up, down: letter. Right: next. Left: erase.

## The title and the pause menu

callboard-continue = Continue
callboard-paused = Paused
callboard-menu = Menu
callboard-resume = Go on
callboard-seat-leaves = Player { $number } leaves
callboard-quit = Quit

## Options

callboard-options = Options
callboard-volume-master = Volume
callboard-volume-music = Music
callboard-volume-effects = Effects
callboard-language = Language
callboard-fullscreen = Full screen
callboard-integer-scaling = Whole pixels

## Controls

callboard-controls = Controls
callboard-device = Device
callboard-keyboard = Keyboard
callboard-keyboard-part = Keyboard { $number }
callboard-gamepad = Gamepad
callboard-dead-zone = Dead zone
callboard-press-key = Press a key. Escape backs out.
callboard-press-button = Press a button. Escape backs out.
callboard-conflict = { $key } also works { $action }.
callboard-conflict-elsewhere = { $key } also works { $action } on { $device }.
callboard-reset = Reset
callboard-action-quick-save = Quick save
callboard-action-quick-load = Quick load
callboard-action-rewind = Rewind

## Saves

callboard-saves = Saves
callboard-new-save = New save
callboard-no-saves = Nothing is saved yet.
callboard-saving = Saving…
callboard-slot = Slot { $number }
callboard-quick-slot = Quick save
callboard-played = Played for { $time }
callboard-just-now = just now
callboard-minutes-ago = { $count } min ago
callboard-hours-ago = { $count } h ago
callboard-days-ago = { $count } days ago
callboard-unreadable = cannot be loaded
callboard-load = Load
callboard-load-previous = Load the one before
callboard-overwrite = Save over it
callboard-delete = Delete
callboard-really-delete = Delete it for good?
callboard-keep = Keep it

## Online

callboard-online = Play online
callboard-host = Host a match
callboard-open = Let other machines join
callboard-open-warning = Anyone who can reach this machine can join.
callboard-address = Address or token
callboard-join = Join
callboard-connecting = Connecting… { $percent }%
callboard-cancel = Cancel
callboard-hosting = Hosting on port { $port }
callboard-players = Players: { $count }
callboard-waiting = Waiting for the server
callboard-leave = Leave the match

## What the host tells, by its kind

callboard-saved = Saved.
callboard-loaded = Loaded.
callboard-deleted = Deleted.
callboard-save-failed = The game was not saved.
callboard-load-failed = The game was not loaded.
callboard-delete-failed = The save was not deleted.
callboard-settings-failed = There is a problem with the settings.
callboard-profile-failed = There is a problem with the profile.
callboard-online-failed = Cannot go online.
callboard-seat-refused = Another player cannot join.
callboard-disconnected = Disconnected.
callboard-unplugged = A gamepad was unplugged.
callboard-fault = Something went wrong.

## And why

callboard-cause-empty = Nothing is saved there.
callboard-cause-damaged = The file is damaged.
callboard-cause-newer = It is from a later version of the game.
callboard-cause-refused = It does not fit this version of the game.
callboard-cause-storage = The disk is full or cannot be used.
callboard-cause-not-allowed = That cannot be done here.
callboard-cause-too-large = It is too large.
callboard-cause-no-network = This version has no online play.
callboard-cause-bad-address = That is not an address.
callboard-cause-bad-token = That is not a whole token.
callboard-cause-socket = The port is in use, or there is no network.
callboard-cause-finished = The match is over.
callboard-cause-server-stopped = The host has left.
callboard-cause-left = You have left the match.
callboard-cause-removed = You are out of the match.
callboard-cause-replaced = You have joined from elsewhere.
callboard-cause-lost = The connection was lost.
callboard-cause-no-answer = Nobody answered at that address.
callboard-cause-token-needed = That match needs a token.
callboard-cause-token-refused = The token was not accepted.
callboard-cause-token-expired = The token has expired.
callboard-cause-other-build = The host has another version of the game.
callboard-cause-other-content = The host has other content.
callboard-cause-room-full = The match is full.
callboard-cause-server-full = The server is full.
callboard-cause-name-taken = Somebody else has that name.
callboard-cause-protocol = The two machines did not understand each other.
callboard-cause-too-slow = This machine cannot keep up.
callboard-cause-draining = The server is about to stop.
callboard-cause-server-behind = The server could not keep up.
callboard-cause-room-failed = The match has broken down.
