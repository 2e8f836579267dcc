### The words of the ready screens in Korean. A model wrote them, and no native speaker has checked them.

## Every screen

callboard-back = 뒤로
callboard-on = 켜짐
callboard-off = 꺼짐
callboard-spelling = 위, 아래: 글자 선택. 오른쪽: 다음. 왼쪽: 지우기.

## The title and the pause menu

callboard-continue = 이어하기
callboard-paused = 일시 정지
callboard-menu = 메뉴
callboard-resume = 계속하기
callboard-seat-leaves = 플레이어 { $number } 나가기
callboard-quit = 끝내기

## Options

callboard-options = 설정
callboard-volume-master = 전체 음량
callboard-volume-music = 음악
callboard-volume-effects = 효과음
callboard-language = 언어
callboard-fullscreen = 전체 화면
callboard-integer-scaling = 정수 배율

## Controls

callboard-controls = 조작
callboard-device = 장치
callboard-keyboard = 키보드
callboard-keyboard-part = 키보드 { $number }
callboard-gamepad = 게임패드
callboard-dead-zone = 데드 존
callboard-press-key = 키를 누르세요. Esc를 누르면 취소합니다.
callboard-press-button = 버튼을 누르세요. Esc를 누르면 취소합니다.
callboard-conflict = { $key } 키는 다른 동작에도 쓰입니다: { $action }
callboard-conflict-elsewhere = { $key } 키는 { $device }의 다른 동작에도 쓰입니다: { $action }
callboard-reset = 기본값으로
callboard-action-quick-save = 빠른 저장
callboard-action-quick-load = 빠른 불러오기
callboard-action-rewind = 되감기

## Saves

callboard-saves = 저장 목록
callboard-new-save = 새로 저장
callboard-no-saves = 아직 저장된 게임이 없습니다.
callboard-saving = 저장하는 중…
callboard-slot = 슬롯 { $number }
callboard-quick-slot = 빠른 저장
callboard-played = 플레이 시간 { $time }
callboard-just-now = 방금
callboard-minutes-ago = { $count }분 전
callboard-hours-ago = { $count }시간 전
callboard-days-ago = { $count }일 전
callboard-unreadable = 불러올 수 없음
callboard-load = 불러오기
callboard-load-previous = 이전 저장 불러오기
callboard-overwrite = 덮어쓰기
callboard-delete = 삭제
callboard-really-delete = 완전히 삭제할까요?
callboard-keep = 그대로 두기

## Online

callboard-online = 온라인 플레이
callboard-host = 방 만들기
callboard-open = 다른 컴퓨터의 참가 허용
callboard-open-warning = 이 컴퓨터에 접속할 수 있는 사람은 누구나 참가할 수 있습니다.
callboard-address = 주소 또는 토큰
callboard-join = 참가
callboard-connecting = 연결하는 중… { $percent }%
callboard-cancel = 취소
callboard-hosting = { $port }번 포트에서 방을 열었습니다
callboard-players = 플레이어 { $count }명
callboard-waiting = 서버를 기다리는 중
callboard-leave = 방 나가기

## What the host tells, by its kind

callboard-saved = 저장했습니다.
callboard-loaded = 불러왔습니다.
callboard-deleted = 삭제했습니다.
callboard-save-failed = 저장하지 못했습니다.
callboard-load-failed = 불러오지 못했습니다.
callboard-delete-failed = 삭제하지 못했습니다.
callboard-settings-failed = 설정에 문제가 있습니다.
callboard-profile-failed = 프로필에 문제가 있습니다.
callboard-online-failed = 온라인에 연결하지 못했습니다.
callboard-seat-refused = 다른 플레이어가 참가할 수 없습니다.
callboard-disconnected = 연결이 끊겼습니다.
callboard-unplugged = 게임패드 연결이 끊겼습니다.
callboard-fault = 문제가 생겼습니다.

## And why

callboard-cause-empty = 저장된 게임이 없습니다.
callboard-cause-damaged = 파일이 손상되었습니다.
callboard-cause-newer = 더 새로운 버전에서 저장한 파일입니다.
callboard-cause-refused = 이 버전의 게임과 맞지 않습니다.
callboard-cause-storage = 디스크가 가득 찼거나 사용할 수 없습니다.
callboard-cause-not-allowed = 여기서는 할 수 없습니다.
callboard-cause-too-large = 크기가 너무 큽니다.
callboard-cause-no-network = 이 버전에는 온라인 플레이가 없습니다.
callboard-cause-bad-address = 올바른 주소가 아닙니다.
callboard-cause-bad-token = 올바른 토큰이 아닙니다.
callboard-cause-socket = 포트가 사용 중이거나 네트워크가 없습니다.
callboard-cause-finished = 게임이 끝났습니다.
callboard-cause-server-stopped = 방장이 나갔습니다.
callboard-cause-left = 방에서 나왔습니다.
callboard-cause-removed = 방에서 나오게 되었습니다.
callboard-cause-replaced = 다른 곳에서 접속했습니다.
callboard-cause-lost = 서버의 응답이 끊겼습니다.
callboard-cause-no-answer = 그 주소에서 응답이 없습니다.
callboard-cause-token-needed = 토큰이 있어야 참가할 수 있습니다.
callboard-cause-token-refused = 토큰이 거부되었습니다.
callboard-cause-token-expired = 토큰이 만료되었습니다.
callboard-cause-other-build = 방장의 게임 버전이 다릅니다.
callboard-cause-other-content = 방장의 게임 콘텐츠가 다릅니다.
callboard-cause-room-full = 방이 가득 찼습니다.
callboard-cause-server-full = 서버가 가득 찼습니다.
callboard-cause-name-taken = 이미 쓰이는 이름입니다.
callboard-cause-protocol = 통신 오류가 생겼습니다.
callboard-cause-too-slow = 이 컴퓨터가 속도를 따라가지 못합니다.
callboard-cause-draining = 서버가 곧 종료됩니다.
callboard-cause-server-behind = 서버가 속도를 따라가지 못했습니다.
callboard-cause-room-failed = 방에 오류가 생겼습니다.
