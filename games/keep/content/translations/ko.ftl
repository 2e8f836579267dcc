### A model wrote these, and no native speaker has checked them.

begin = 새 게임
unsaved = 마지막 저장 이후의 진행은 사라집니다.
to-title = 처음 화면으로
invitation = Tab 키나 게임패드의 Select 버튼으로 함께할 수 있습니다
speak = { $key }: 말 걸기
beaten = 어둠이 밀려옵니다. 다시 도전하세요!
ending =
    봉화가 타오르고, 배들이 돌아옵니다.
    시간 { $time }, 동전 { $coins }개
slot-auto = 자동 저장

## Signs

sign-sword = { $sword } 키로 검을 휘두릅니다. 항아리에는 동전이나 하트가 들어 있기도 합니다.
sign-yard = 적을 모두 물리쳐야 열리는 문도 있습니다.
sign-hall = 서쪽: 창고와 병영. 동쪽: 나루터. 쇠 열쇠는 경비병에게 있습니다.
sign-crates = 구멍마다 상자를 밀어 넣으세요. 상자가 끼면 방을 나갔다 오세요.
sign-knights = 기사는 검을 치켜든 뒤에 휘두릅니다. 물러섰다가 공격하세요.
sign-raft = 뗏목을 기다리세요. 갑옷은 물에 뜨지 않습니다.
sign-crystal = 수정이 문을 막고 있습니다. 폭탄은 물 위를 미끄러지고 벽에 튕깁니다.
sign-king = 다리 너머에 공허의 왕이 잠들어 있습니다. 왕이 망치를 들면 물러서세요.

## Finds

found-boots = 날쌘 장화! 모두 더 빨리 걷습니다.
found-charm = 화로의 부적! 모두의 하트가 늘어납니다.
found-iron_key = 쇠 열쇠! 홀의 동쪽 문을 엽니다.
found-gold_key = 황금 열쇠! 예배당의 북쪽 문을 엽니다.
found-bombs = 폭탄! { $bomb } 키로 내려놓고, 걸으면서 누르면 던집니다. 금 간 벽에 써 보세요.
found-whetstone = 숫돌! 모두의 검이 더 날카로워집니다.
found-tonic = 강장제! 모두의 하트가 늘어납니다.
found-relic = 첫 문지기의 성배! 모두의 하트가 늘어납니다.

## Talks

warden-hello = 문지기: 드디어 왔군! 봉화가 꺼진 지 아홉 밤째인데, 함대는 아직 바다에 있다네.
    .a = 저희가 밝히겠습니다.
    .b = 누가 껐습니까?
    .c = 나중에 오겠습니다.
warden-story = 문지기: 공허의 왕이지. 잠에서 깨어 불빛이 눈부시다며 봉화대 문 앞에 눌러앉았다네.
    .a = 그럼 비켜 줘야겠군요.
warden-gift = 문지기: 저 계단을 오르기엔 난 너무 늙었어. 둘 중 마음에 드는 것을 가져가게.
    .a = 부적: 하트 증가
    .b = 장화: 속도 증가
warden-farewell = 문지기: 북쪽으로 가게. 동전은 모아 두고. 예배당에 행상인이 갇혀 있거든.
    .a = 고맙습니다.
warden-again = 문지기: 북쪽으로, 그리고 위로. 나는 하늘을 지켜보겠네.
    .a = 다녀오겠습니다.
pedlar-hello = 행상인: 손님이다! 박쥐하고 흥정하던 참이었어요. 뭘 드릴까요?
    .a = 숫돌, 동전 { $whetstone }개
    .b = 하트 강장제, 동전 { $tonic }개
    .c = 오늘은 됐어요.
pedlar-poor = 행상인: 그걸로는 모자라요. 항아리는 들여다보셨나요?
    .a = 다시 올게요.
pedlar-owned = 행상인: 하나뿐인 걸 벌써 사 가셨잖아요.
    .a = 그랬지요.
beacon-cold = 재 밑에 불씨 하나가 아직 살아 있습니다.
    .a = 입김을 분다.
    .b = 아직은 아니다.

## Rooms, by their names in LDtk

summary-Gatehouse = 성문
summary-Yard = 안뜰
summary-Hall = 홀
summary-Pantry = 식료품 창고
summary-Barracks = 병영
summary-Ferry = 나루터
summary-Armoury = 무기고
summary-Vault = 보물고
summary-Gallery = 회랑
summary-Cistern = 저수조
summary-Chapel = 예배당
summary-Library = 서고
summary-Stair = 계단
summary-Bridge = 다리
summary-Great_hall = 대전당
summary-Beacon = 봉화대

## Controls

action-move_x-negative = 왼쪽
action-move_x-positive = 오른쪽
action-move_y-negative = 위
action-move_y-positive = 아래
action-sword = 검, 말 걸기
action-bomb = 폭탄
action-follow = 포인터로 걷기
action-pause = 메뉴
action-join = 참가
