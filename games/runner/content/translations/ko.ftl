### A model wrote these, and no native speaker has checked them.

press-to-run = { $jump } 키를 눌러 달리세요
keys =
    { $jump }: 점프, 이단 점프    { $slide }: 슬라이드, 급강하    { $pause }: 메뉴
    { $rewind }: 되감기    { $quick-save }: 저장    { $quick-load }: 불러오기
no-start = 이 레벨에는 "start"가 없어 경주를 할 수 없습니다.

menu = 메뉴
paused = 일시 정지
retry = 다시 하기

finish = 완주!
game-over = 게임 오버
tie = 무승부!
win = 승리!
place = { $racers }명 중 { $place }위
score = 점수 { $points }
new-best = 최고 기록 { $points }
best = 최고 { $points }
tally = { $metres } m, 동전 { $coins }개

action-jump = 점프
action-slide = 슬라이드
action-pause = 메뉴
action-retry = 다시 하기
