package weir.peers;

import java.time.Duration;

/** The fields of a click that the job uses. Flink serializes it as a POJO. */
public final class Click {
  public static final String INPUT = "click-topic";
  public static final String UNKNOWN_PLATFORM = "unknown-platform";
  public static final Duration TTL = Duration.ofDays(7);

  private record Product(
      String userId, String productName, String object, String platform, long timestamp) {}

  private static final Json<Click> CLICKS = new Json<>(Click.class);
  private static final Json<Product> PRODUCTS = new Json<>(Product.class);

  public String userId;
  public long timestamp;
  public String platform;
  public String object;
  public String productName;
  public String productTopic;

  public static Click parse(byte[] json) {
    return CLICKS.read(json);
  }

  public boolean fromApp() {
    return "APP".equals(platform);
  }

  public boolean fromWeb() {
    return "WEB".equals(platform);
  }

  public byte[] toProduct() {
    return PRODUCTS.write(new Product(userId, productName, object, platform, timestamp));
  }
}
