<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="letters" tilewidth="16" tileheight="16" spacing="2" margin="1" tilecount="6" columns="3">
 <image source="letters.png" width="54" height="36"/>
</tileset>
